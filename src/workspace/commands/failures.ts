import { clip } from "../../core/text.ts";

/** How test runners announce a failed test. */
const FAILED_TEST = new RegExp(
  [
    /^\s*not ok\b(?!.*# (TODO|SKIP))/, // TAP
    /^\s*(FAIL|FAILED|--- FAIL:|FAILURE:)(\s|:|$)/, // Jest, Vitest, pytest, unittest, Go and Gradle
    /^\s*[✖✕✗×✘] |^\s*● (?!Console)/, // node:test, Jest, Vitest and AVA
    /^\s*[1-9]\d* failing\b|^ {2}\d+\) /, // Mocha and RSpec
    /^_{3,} .+ _{3,}$|^---- .+ stdout ----$| FAILED$|<<< (FAILURE|ERROR)!/, // pytest, cargo, Gradle and Maven
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** How compilers, linters and crashes do. Passing tests print such lines too, so these come second. */
const ERROR =
  /^\s*(\w*Error\b|error(\[\w+\])?:|ERROR\b|\[ERROR\]|npm (ERR!|error)|panic:|fatal:|Traceback )|\berror( TS\d+)?: /;

/** A line that passes a test or starts a suite, and so ends the details of a failure. */
const NEXT_TEST = /^\s*(ok \d|[✔✓▶] )/;

/** What a runner of several packages puts before each line, such as `packages/api test: `. */
const PACKAGE_PREFIX = /^[\w@./-]+[ :][\w:-]+: /;

const LINES_AFTER = 24;
const LINE_CHARACTERS = 400;
const MOST = 200;

interface Failure {
  line: number;
  /** The line that announces it, and those that follow. */
  text: string[];
}

/** Picks the failures out of a command's output as it passes, so that none is lost with the middle of a flood. */
export class Failures {
  /** By the line that announces each. A runner that repeats that line in its summary gives the details there. */
  readonly #found = { tests: new Map<string, Failure>(), errors: new Map<string, Failure>() };
  #open: Failure | undefined;
  #line = 0;

  add(whole: string): void {
    this.#line++;
    if (!this.#open && whole.length < "✖ x".length) return;
    const text = clip(whole, LINE_CHARACTERS);
    const matches = (sign: RegExp) => sign.test(text) || sign.test(text.replace(PACKAGE_PREFIX, ""));
    const { tests, errors } = this.#found;
    const list = matches(FAILED_TEST) ? tests : !this.#open && matches(ERROR) ? errors : undefined;
    if (list) {
      this.#open = { line: this.#line, text: [] };
      if (list.size < MOST || list.has(text.trim())) list.set(text.trim(), this.#open);
    } else if (matches(NEXT_TEST)) this.#open = undefined;
    if ((this.#open?.text.push(text) ?? 0) > LINES_AFTER) this.#open = undefined;
  }

  /** Names as many failures as fit, then gives the room that is left to their details, the earliest first. */
  within(room: number): string {
    const { tests, errors } = this.#found;
    let left = room;
    const fits = (text: string) => {
      if (text.length >= left) return false;
      left -= text.length + 1;
      return true;
    };
    const headline = ({ line, text }: Failure) => `[line ${line}] ${text[0]}`;
    const sections = [tests, errors].flatMap((list) => {
      const forDetails = left / 2;
      const named = [...list.values()].filter((failure) => left > forDetails && fits(headline(failure)));
      return named.map((failure) => {
        const details = failure.text.slice(1).join("\n").trimEnd();
        return details && fits(details) ? `${headline(failure)}\n${details}` : headline(failure);
      });
    });
    return sections.join("\n");
  }
}
