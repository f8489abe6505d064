import { type Document, isMap, isNode, LineCounter, parseDocument } from "yaml";
import type { ErrorCode } from "./errors.ts";
import { messageOf, Refusal } from "./errors.ts";

export type YamlPath = readonly PropertyKey[];

/** A YAML or JSON file that somebody wrote, whose mistakes are refused with their line. */
export class YamlFile {
  readonly document: Document;
  readonly #lines = new LineCounter();

  constructor(
    private readonly name: string,
    text: string,
  ) {
    // Text that was pasted from a page may have no-break spaces where YAML needs plain ones.
    const plain = text.replaceAll("\u00a0", " ");
    this.document = parseDocument(plain, {
      lineCounter: this.#lines,
      prettyErrors: false,
      logLevel: "error",
      merge: true,
    });
    const [syntax] = this.document.errors;
    if (syntax) throw this.#refusalAt(syntax.pos[0], `${syntax.message}.`, "invalid");
  }

  value(reviver: (key: unknown, value: unknown) => unknown): unknown {
    try {
      return this.document.toJS({ reviver });
    } catch (error) {
      throw new Refusal("invalid", `${this.name}: ${messageOf(error)}.`).because(error);
    }
  }

  /** It names the line of the nearest thing on the path that the file has. */
  refusal(path: YamlPath, problem: string, code: ErrorCode = "invalid"): Refusal {
    const nearest = path.map((_, index) => this.document.getIn(path.slice(0, index + 1), true)).findLast(isNode);
    return this.#refusalAt(this.#keyOffset(path) ?? nearest?.range?.[0] ?? 0, problem, code);
  }

  /** A block starts on the line after its key, and the key is what the reader looks for. */
  #keyOffset(path: YamlPath): number | undefined {
    const parent = path.length > 1 ? this.document.getIn(path.slice(0, -1), true) : this.document.contents;
    const key = isMap(parent) ? parent.items.find((pair) => String(pair.key) === path.at(-1))?.key : undefined;
    return isNode(key) ? key.range?.[0] : undefined;
  }

  #refusalAt(offset: number, problem: string, code: ErrorCode): Refusal {
    return new Refusal(code, `${this.name}, line ${this.#lines.linePos(offset).line}: ${problem}`);
  }
}
