package dev.sluice.sql;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** The catalog type {@code kudu}. Flink finds it as a service. */
@Internal
public final class KuduCatalogFactory implements CatalogFactory {
    private static final ConfigOption<String> DATABASE =
            ConfigOptions.key("default-database").stringType().defaultValue(GenericInMemoryCatalog.DEFAULT_DB);

    @Override
    public String factoryIdentifier() {
        return KuduOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(KuduOptions.MASTERS);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Sets.union(Sets.difference(KuduOptions.CONNECTION, requiredOptions()), Set.of(DATABASE));
    }

    @Override
    public Catalog createCatalog(Context context) {
        FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
        helper.validate();
        Map<String, String> connection = new HashMap<>(context.getOptions());
        connection.keySet().removeAll(Set.of("type", DATABASE.key(), FactoryUtil.PROPERTY_VERSION.key()));
        return new KuduCatalog(context.getName(), helper.getOptions().get(DATABASE), connection);
    }
}
