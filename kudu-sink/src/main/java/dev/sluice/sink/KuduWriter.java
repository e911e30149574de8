package dev.sluice.sink;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ListenableFutureTask;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.internal.UserCode;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One subtask of a {@link KuduSink}: it folds changes into a batch while the batch before is on its way to Kudu. Only
 * one batch is ever on its way, which is what keeps a key's changes in order, and a full batch waits for it, which is
 * what turns a slow Kudu into backpressure.
 *
 * <p>To extend it, override the protected methods and pass the constructor to {@link KuduSinkBuilder#writer}. It is a
 * hook, and has the contract that {@link HookContext} describes. Those methods all run on the task thread.
 */
@PublicEvolving
public class KuduWriter implements SinkWriter<Change> {
    private static final long CLOSE_TIMEOUT_SECONDS = 5;

    /** Creates the writer of each subtask. */
    @FunctionalInterface
    public interface Factory extends Serializable {
        KuduWriter create(Setup setup) throws IOException;
    }

    /** What a writer is created from. */
    public static final class Setup {
        private final WriterSettings settings;
        private final WriterInitContext context;
        private @Nullable KuduWriter writer;

        Setup(WriterSettings settings, WriterInitContext context) {
            this.settings = settings;
            this.context = context;
        }

        /** Flink never closes a writer that it was not given, so a writer that fails to start is closed here. */
        KuduWriter createWith(Factory factory) throws IOException {
            KuduWriter created;
            try {
                created = factory.create(this);
            } catch (IOException | RuntimeException | Error e) {
                if (writer != null) {
                    IOUtils.closeQuietly(writer::release);
                }
                throw e;
            }
            try {
                created.onOpen(HookContext.of(context.metricGroup()));
            } catch (Exception | LinkageError e) {
                IOUtils.closeQuietly(created);
                throw new IOException("The writer's onOpen failed: " + e, e);
            }
            return created;
        }

        /** Returns Flink's context, with the subtask's number and metrics. */
        public WriterInitContext context() {
            return context;
        }
    }

    private final WriterSettings settings;
    private final MailboxExecutor mailbox;
    private final ProcessingTimeService timers;
    private final WriterMetrics metrics;
    private final DeadLetterQueue deadLetters;
    private final @Nullable OrderCheck order;
    private final Targets targets;
    private final ChunkBudget budget;
    private final FreezeGuard freezeGuard;
    private final BatchSender sender;
    private final ExecutorService background = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setNameFormat("sluice-kudu-writer")
            .setDaemon(true)
            .build());

    private Batch filling;
    private @Nullable Future<BatchSender.Outcome> inFlight;
    private boolean timerIsSet;
    private boolean fillingIsDue;

    public KuduWriter(Setup setup) throws IOException {
        settings = setup.settings;
        mailbox = setup.context.getMailboxExecutor();
        timers = setup.context.getProcessingTimeService();
        metrics = new WriterMetrics(setup.context.metricGroup());
        deadLetters = settings.badRows().open(setup.context.metricGroup());
        order = settings.checksOrder() ? new OrderCheck() : null;
        targets = new Targets(settings, metrics.retries::incrementAndGet);
        budget = new ChunkBudget(settings.kudu().timeout());
        freezeGuard = new FreezeGuard();
        sender = new BatchSender(
                targets, metrics.retries, budget, freezeGuard, settings.kudu().timeout());
        filling = new Batch(settings.badRows().keepsLetters());
        setup.writer = this;
    }

    /** Runs once, before the first change. */
    protected void onOpen(HookContext context) throws Exception {}

    /**
     * Returns the change to write in place of this one, or null to skip it. The change has been shuffled, so another key
     * fails the job. A {@link BadInputException} makes it a bad row.
     */
    protected @Nullable Change prepare(Change change) throws Exception {
        return change;
    }

    /** Runs when a batch has landed. */
    protected void onFlushed(Flush flush) throws Exception {}

    /** Runs for each bad row that the writer finds, before the row is set aside or fails the job. */
    protected void onRefused(DeadLetter letter) throws Exception {}

    /** Runs once at the end, however the task ended, to release what the subclass holds. */
    protected void onClose() throws Exception {}

    /** Returns all the columns that a table has in Kudu, as this writer last saw it. A change may have fewer. */
    protected final TableSchema schemaOf(String table) {
        try {
            return targetOf(table).schema();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while opening table '" + table + "'", e);
        }
    }

    @Override
    public final void write(Change input, Context context) throws IOException, InterruptedException {
        if (order != null) {
            order.check(input);
        }
        Change change;
        try {
            change = prepare(input);
        } catch (BadInputException e) {
            refuse(input, e);
            return;
        } catch (Exception e) {
            throw UserCode.failure("Preparing", input, e);
        }
        if (change == null) {
            return;
        }
        checkSameKey(input.row(), change.row());
        add(change);
        if (filling.rows() >= settings.maxBatchRows() || (filling.bytes() >= settings.maxBatchBytes() && !madeRoom())) {
            send();
        } else {
            setTimer();
        }
    }

    @SuppressWarnings("ReferenceEquality") // Most writers return the change that they were given.
    private static void checkSameKey(PackedRow shuffled, PackedRow prepared) {
        if (prepared != shuffled && !RowKey.haveSameKey(shuffled, prepared)) {
            throw new IllegalStateException(
                    "prepare changed the key %s to %s, whose other changes may go to another subtask and overtake this one; change keys in a function or ChangeMapper before the sink"
                            .formatted(shuffled.describeKey(), prepared.describeKey()));
        }
    }

    private boolean madeRoom() throws InterruptedException {
        return filling.forgetOverwritten() && filling.bytes() < settings.maxBatchBytes();
    }

    private void add(Change change) throws IOException, InterruptedException {
        Batch.Part part = partFor(change.table());
        if (change.operation() != Operation.DELETE && !part.target().hasColumnsFor(change.row())) {
            part = afterReopening(change.table());
        }
        try {
            filling.add(part, change);
        } catch (BadInputException e) {
            // The table may have been altered to take such a row.
            if (targets.wasJustRechecked(change.table())) {
                refuse(change, e);
            } else {
                afterReopening(change.table());
                add(change);
            }
        }
    }

    private Batch.Part partFor(String table) throws IOException, InterruptedException {
        Batch.Part part = filling.partFor(table);
        return part != null ? part : filling.addPart(table, targetOf(table));
    }

    private Target targetOf(String table) throws IOException, InterruptedException {
        Target target = targets.known(table);
        if (target != null) {
            return target;
        }
        awaitInFlight();
        return targets.reopen(table);
    }

    /**
     * Sends the current batch, reopens the table and starts a new batch, because rows of two layouts cannot be folded.
     */
    private Batch.Part afterReopening(String table) throws IOException, InterruptedException {
        send();
        awaitInFlight();
        return filling.addPart(table, targets.recheck(table));
    }

    /** Returns once every change so far is in the Kudu table that it names, or is a durable dead letter. */
    @Override
    public final void flush(boolean endOfInput) throws IOException, InterruptedException {
        send();
        awaitInFlight();
        targets.confirmWrittenTables();
        deadLetters.flush();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws, and cancels it at the end.
    private void setTimer() {
        if (!timerIsSet && !fillingIsDue) {
            timerIsSet = true;
            timers.registerTimer(
                    timers.getCurrentProcessingTime() + settings.flushInterval().toMillis(), time -> {
                        timerIsSet = false;
                        fillingIsDue = true;
                        advance();
                    });
        }
    }

    /** Collects a finished batch and sends the next if it is due, without blocking. */
    private void advance() throws IOException, InterruptedException {
        if (inFlight == null || inFlight.isDone()) {
            awaitInFlight();
            deadLetters.flush();
            if (fillingIsDue) {
                send();
            }
        }
    }

    private void send() throws IOException, InterruptedException {
        awaitInFlight();
        Batch batch = filling;
        filling = new Batch(settings.badRows().keepsLetters());
        fillingIsDue = false;
        if (batch.rows() > 0) {
            ListenableFutureTask<BatchSender.Outcome> sending = ListenableFutureTask.create(() -> sender.send(batch));
            sending.addListener(this::wakeTaskThread, MoreExecutors.directExecutor());
            inFlight = sending;
            background.execute(sending);
        }
    }

    private void wakeTaskThread() {
        try {
            mailbox.execute(this::advance, "A Kudu batch has ended");
        } catch (RejectedExecutionException e) {
            // The task is ending. Its last flush collects the outcome, or a restart writes the batch again.
        }
    }

    /**
     * Waits for the batch in flight and handles its outcome. It blocks instead of yielding to the mailbox, since a
     * timer that ran meanwhile would re-enter this writer.
     */
    private void awaitInFlight() throws IOException, InterruptedException {
        if (inFlight == null) {
            return;
        }
        BatchSender.Outcome outcome;
        try {
            outcome = inFlight.get();
        } catch (ExecutionException e) {
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e.getCause());
        }
        for (DeadLetter letter : outcome.refused()) {
            refuse(letter);
        }
        // The future is cleared only now, so that after a failure above no later flush can report success.
        inFlight = null;
        metrics.flushed(outcome.flush(), outcome.refused().size());
        try {
            onFlushed(outcome.flush());
        } catch (Exception e) {
            throw new IOException("The writer's onFlushed failed: " + e, e);
        }
    }

    private void refuse(Change change, BadInputException cause) throws IOException {
        refuse(BatchSender.deadLetter(change, String.valueOf(cause.getMessage())));
        setTimer();
    }

    private void refuse(DeadLetter letter) throws IOException {
        metrics.refused();
        try {
            onRefused(letter);
        } catch (Exception e) {
            throw new IOException("The writer's onRefused failed: " + e, e);
        }
        deadLetters.accept(letter);
    }

    /** Stops at once. What has not been flushed is dropped, because a restart replays it. */
    @Override
    public final void close() throws Exception {
        IOUtils.closeAll(this::release, this::onClose);
    }

    private void release() throws Exception {
        background.shutdownNow();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(background, CLOSE_TIMEOUT_SECONDS, SECONDS)) {
            LoggerFactory.getLogger(KuduWriter.class).warn("The thread that writes to Kudu has not stopped yet");
        }
        IOUtils.closeAll(freezeGuard, budget, targets, deadLetters);
    }
}
