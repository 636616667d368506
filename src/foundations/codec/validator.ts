import { ValueError } from "./errors.ts";
import { refusalError } from "./fault.ts";
import { compileGeneralCheck } from "./general-check.ts";
import type { Subschema } from "./keywords.ts";
import { shapeOf } from "./shape.ts";
import { compileWalker } from "./walker.ts";

/** Compiles a function that throws ValueError for a JSON value that the schema refuses. */
export function compileCheck(json: Subschema): (value: unknown) => void {
  const { shape, complete } = shapeOf(json);
  if (!complete) return compileGeneralCheck(json);
  const main = (walkRoot: string): string =>
    `return v=>{const p=${walkRoot}(v,null,0,0);if(p<0)throw refusalError(p,v)}`;
  return compileWalker(shape, main, { runtime: { refusalError } });
}

/** Compiles a function that gives a JSON value's first fault. As the specification says, `format` is not checked. */
export function compileValidator(json: Subschema): (value: unknown) => { path: string; message: string } | undefined {
  const check = compileCheck(json);
  return (value) => {
    try {
      check(value);
      return undefined;
    } catch (error) {
      if (error instanceof ValueError) return { path: error.path, message: error.message };
      throw error;
    }
  };
}
