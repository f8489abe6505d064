import { basename, extname } from "node:path";
import { Refusal } from "../../core/errors.ts";
import type { InputOf } from "../../domain/all-operations.ts";
import { readTextFile } from "./input.ts";

/** Reads a graph from YAML or JSON and passes it to `send`. A refusal that names a field is given that field's line. */
export async function withGraphFile<T>(path: string, send: (plan: InputOf<"graph_create">) => Promise<T>): Promise<T> {
  const { YamlFile } = await import("../../core/yaml-file.ts");
  const file = new YamlFile(path, await readTextFile(path, { trim: false }));
  // A field with nothing after its colon is one that was left out.
  const plan = file.value((_, value) => value ?? undefined) as InputOf<"graph_create">;
  if (!Array.isArray(plan?.tasks)) throw file.refusal([], 'a graph needs a list of "tasks".');

  return send({ ...plan, name: String(plan.name ?? basename(path, extname(path))) }).catch((error) => {
    const [, route, stray] =
      (error instanceof Refusal && /^(tasks(?:\.\w+)*): (?:Unrecognized keys?: "(\w+)")?/.exec(error.message)) || [];
    throw route ? file.refusal([...route.split("."), ...(stray ? [stray] : [])], error.message, error.code) : error;
  });
}
