// Prints the SQL that takes the migrations to the schema in prisma/. Exit 0: they agree. Exit 2:
// they differ.
// It uses Prisma's WebAssembly engine, which needs no download, and which sees no triggers, CHECKs
// or partial indexes.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from "@prisma/driver-adapter-utils";
import pg from "pg";
import { schemaFiles } from "./prisma.mjs";
import { root } from "./run.mjs";

const CHAR_TYPE = 18;
/**
 * The adapter rejects the catalogue's own types ("char", name, name[]), so they are presented as
 * text.
 */
const AS_TEXT = new Map([
  [CHAR_TYPE, 25],
  [19, 25],
  [1003, 1009],
]);

const files = schemaFiles().map((path) => ({
  path,
  content: readFileSync(join(root, path), "utf8"),
}));
const { SchemaEngine } = await loadEngine();
const adapters = bindMigrationAwareSqlAdapterFactory(
  await catalogueReader(await migratedDatabase()),
);
const engine = await SchemaEngine.new(
  { datamodels: files.map(({ path, content }) => [path, content]) },
  () => {},
  adapters,
);
const difference = await engine.diff({
  from: { tag: "schemaDatasource", files, configDir: "." },
  to: { tag: "schemaDatamodel", files },
  script: true,
  exitCode: true,
  filters: { externalTables: [], externalEnums: [] },
});
process.stdout.write(difference.stdout ?? "", () => process.exit(difference.exitCode));

/** @returns {Promise<typeof import("@prisma/schema-engine-wasm")>} */
async function loadEngine() {
  const entry = import.meta.resolve("@prisma/schema-engine-wasm");
  const bindings = await import(new URL("schema_engine_bg.js", entry).href);
  const wasm = readFileSync(new URL("schema_engine_bg.wasm", entry));
  const { instance } = await WebAssembly.instantiate(wasm, { "./schema_engine_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  /** @type {() => void} */ (instance.exports.__wbindgen_start)();
  return bindings;
}

/** @returns {Promise<pg.Pool>} */
async function migratedDatabase() {
  const db = await PGlite.create();
  const folder = join(root, "prisma/migrations");
  for (const name of readdirSync(folder)
    .filter((entry) => /^\d/.test(entry))
    .sort()) {
    await db.exec(readFileSync(join(folder, name, "migration.sql"), "utf8"));
  }
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0 });
  await server.start();
  return new pg.Pool({
    connectionString: `postgresql://postgres@${server.getServerConn()}/postgres`,
    max: 1,
  });
}

/**
 * @param {pg.Pool} pool
 * @returns {Promise<PrismaPg>}
 */
async function catalogueReader(pool) {
  /** @type {Map<string, boolean[]>} */
  const charColumns = new Map();
  const query = pool.query.bind(pool);
  /** @type {(config: pg.QueryConfig & { types: pg.CustomTypesConfig }, values?: unknown[]) => Promise<pg.QueryResult>} */
  const queryAsText = async (config, values) => {
    /** @type {pg.CustomTypesConfig} */
    const types = {
      getTypeParser: (oid, format) => config.types.getTypeParser(AS_TEXT.get(oid) ?? oid, format),
    };
    const result = await query({ ...config, types }, values);
    charColumns.set(
      config.text,
      result.fields.map((field) => field.dataTypeID === CHAR_TYPE),
    );
    for (const field of result.fields) {
      field.dataTypeID = AS_TEXT.get(field.dataTypeID) ?? field.dataTypeID;
    }
    return result;
  };
  const factory = new PrismaPg(Object.assign(pool, { query: queryAsText }));
  const adapter = await factory.connect();
  const queryRaw = adapter.queryRaw.bind(adapter);
  adapter.queryRaw = async (request) => {
    const result = await queryRaw(request);
    const isChar = charColumns.get(request.sql) ?? [];
    return {
      ...result,
      columnTypes: result.columnTypes.map((type, column) =>
        isChar[column] ? ColumnTypeEnum.Character : type,
      ),
    };
  };
  factory.connect = async () => adapter;
  return factory;
}
