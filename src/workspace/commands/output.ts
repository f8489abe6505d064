import { stripVTControlCharacters } from "node:util";
import { clipMiddle, storable } from "../../core/text.ts";
import type { Variables } from "./environment.ts";
import { Failures } from "./failures.ts";
import { HeadAndTail } from "./head-and-tail.ts";
import { redactor } from "./redaction.ts";

/** A line is passed on in pieces once it is this long. The last piece is held back, since a secret may begin in it. */
const LONG_LINE = { at: 1 << 20, heldBack: 1 << 17 };

/** Collects what a command prints, with no colour codes and no secrets, up to a limit. */
export class Output {
  #kept: HeadAndTail;
  readonly #failures = new Failures();
  readonly #blank: (text: string) => string;
  #pending = "";

  constructor(
    private readonly limit: number,
    secrets: Variables,
  ) {
    this.#kept = new HeadAndTail(limit);
    this.#blank = redactor(secrets);
  }

  add(text: string): void {
    const end = text.lastIndexOf("\n") + 1;
    if (end > 0) {
      this.#take(this.#pending + text.slice(0, end));
      this.#pending = "";
    }
    this.#pending += text.slice(end);
    if (this.#pending.length < LONG_LINE.at) return;
    const line = this.#clean(this.#pending);
    this.#kept.add(line.slice(0, -LONG_LINE.heldBack));
    this.#pending = line.slice(-LONG_LINE.heldBack);
  }

  /** The lines that have come since this was last called. Only an unfinished one is kept, so that a secret is never split. */
  takeNew(): string {
    const lines = storable(String(this.#kept) + this.#clean(this.#pending));
    this.#kept = new HeadAndTail(this.limit);
    return lines;
  }

  /** All of it, or past the limit its two ends. Call it once the command has ended. */
  whole(): string {
    this.#take(this.#pending);
    this.#pending = "";
    return storable(String(this.#kept));
  }

  /** About this many characters of it. For a command that failed, the failures come first. */
  excerpt(length: number, hasFailed: boolean): string {
    const whole = this.whole();
    const failures = hasFailed && whole.length > length && this.#failures.within(length * 0.7);
    if (!failures) return clipMiddle(whole, length);
    const rest = clipMiddle(whole, length - failures.length);
    return storable(`The failures:\n${failures}\n\nThe start and the end:\n${rest}`);
  }

  #clean(text: string): string {
    return this.#blank(stripVTControlCharacters(text));
  }

  #take(lines: string): void {
    if (!lines) return;
    const text = this.#clean(lines);
    this.#kept.add(text);
    for (const line of text.replace(/\n$/, "").split("\n")) this.#failures.add(line.trimEnd());
  }
}
