import type { Schema } from "@/shared/api";

export type Catalog = Schema<"Catalog">;
export type Entry = Schema<"CatalogEntry">;
export type Option = Schema<"CatalogOption">;
export type Datasource = Schema<"DataSource">;
export type DatasourceKind = Schema<"SourceKind">;
export type EndpointOption = Schema<"FormOption">;
export type Field = Schema<"JobField">;
export type Job = Schema<"Job">;
export type JobDetail = Schema<"JobDetail">;
export type Sample = Schema<"Sample">;
export type Trial = Schema<"Trial">;
export type Validation = Schema<"Validation">;
