package dev.sluice.testkit;

import com.google.common.base.Suppliers;
import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;

/**
 * Makes every local Flink of this JVM use one copy of Flink's RPC classes. Each would otherwise unpack and load its
 * own, which is most of what a short test costs. Flink finds it as a service.
 */
@Internal
public final class SharedRpcSystem implements RpcSystemLoader {
    private static final int BEFORE_FLINKS_OWN = -1;
    private static final Supplier<RpcSystem> SHARED = Suppliers.memoize(SharedRpcSystem::load);

    @Override
    public int getLoadPriority() {
        return BEFORE_FLINKS_OWN;
    }

    @Override
    public RpcSystem loadRpcSystem(Configuration config) {
        return SHARED.get();
    }

    private static RpcSystem load() {
        RpcSystemLoader own = ServiceLoader.load(RpcSystemLoader.class, SharedRpcSystem.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .filter(loader -> !(loader instanceof SharedRpcSystem))
                .min(Comparator.comparingInt(RpcSystemLoader::getLoadPriority))
                .orElseThrow();
        Path unpacked = Commands.newFolder("sluice-rpc-");
        RpcSystem system = Await.unchecked(
                () -> own.loadRpcSystem(new Configuration().set(CoreOptions.TMP_DIRS, unpacked.toString())));
        // The system is never closed, since that would fail the threads of a Flink that is still shutting down.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Commands.delete(unpacked)));
        return Reflection.newProxy(RpcSystem.class, (proxy, method, arguments) -> {
            try {
                return method.getName().equals("close") ? null : method.invoke(system, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
