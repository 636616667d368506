export { Sqlite } from "./connection.ts";
export type { SqlValue } from "./engine.ts";
