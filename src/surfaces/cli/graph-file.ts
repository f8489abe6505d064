import { basename, extname } from "node:path";
import type { ErrorCode } from "../../core/errors.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { InputOf } from "../../domain/all-operations.ts";
import { readTextFile } from "./input.ts";

/** Reads a graph from YAML or JSON and passes it to `send`. A refusal that names a field is given that field's line. */
export async function withGraphFile<T>(path: string, send: (plan: InputOf<"graph_create">) => Promise<T>): Promise<T> {
  const { LineCounter, isNode, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  // Text that was pasted from a page may have no-break spaces where YAML needs plain ones.
  const text = (await readTextFile(path, { trim: false })).replaceAll("\u00a0", " ");
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    logLevel: "error",
    merge: true,
  });
  const at = (offset: number, problem: string, code: ErrorCode = "invalid") =>
    new Refusal(code, `${path}, line ${lineCounter.linePos(offset).line}: ${problem}`);

  const [syntax] = document.errors;
  if (syntax) throw at(syntax.pos[0], `${syntax.message}.`);
  let plan: InputOf<"graph_create">;
  try {
    // A field with nothing after its colon is one that was left out.
    plan = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    throw new Refusal("invalid", `${path}: ${messageOf(error)}.`).because(error);
  }
  if (!Array.isArray(plan?.tasks)) throw at(0, 'a graph needs a list of "tasks".');

  return send({ ...plan, name: String(plan.name ?? basename(path, extname(path))) }).catch((error) => {
    const [, route, stray] =
      (error instanceof Refusal && /^(tasks(?:\.\w+)*): (?:Unrecognized keys?: "(\w+)")?/.exec(error.message)) || [];
    const steps = route ? [...route.split("."), ...(stray ? [stray] : [])] : [];
    const nearest = steps.map((_, index) => document.getIn(steps.slice(0, index + 1), true)).findLast(isNode);
    throw nearest?.range ? at(nearest.range[0], error.message, error.code) : error;
  });
}
