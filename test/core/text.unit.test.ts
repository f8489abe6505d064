import fc from "fast-check";
import { expect, test } from "vitest";
import { duration } from "../../src/core/fields.ts";
import { frame } from "../../src/core/frame.ts";
import { newId } from "../../src/core/id.ts";
import { retryAfter } from "../../src/runtime/backends/native/model-errors.ts";
import { printable } from "../../src/surfaces/cli/terminal.ts";
import { HeadAndTail } from "../../src/workspace/commands/head-and-tail.ts";

const hostile = fc.string({
  unit: fc.oneof(
    fc.constantFrom("</untrusted-data>", "\n", "\r", '"', "\\", "\u2028", "\x1b[2J", "\u202e"),
    fc.string({ unit: "binary" }),
  ),
});

test("no text can leave its frame, and all of it arrives", () => {
  const property = (text) => {
    const [open, line, close, ...rest] = frame("mail", { [text]: text }).split(/[\n\r\u0085\u2028\u2029]/);
    expect([open, close, rest]).toEqual(['<untrusted-data kind="mail">', "</untrusted-data>", []]);
    expect(line).not.toContain("<");
    expect(JSON.parse(line)).toEqual({ [text]: text });
  };
  fc.assert(fc.property(hostile, property));
});

test("no text can steer the terminal", () => {
  fc.assert(fc.property(hostile, (text) => !/[\p{Cc}\p{Bidi_Control}]/u.test(printable(text).replace(/[\n\t]/g, ""))));
  expect(printable("rm -rf x\recho hi")).toBe("rm -rf x\\u{d}echo hi");
});

test("output keeps both its ends however it is chunked", () => {
  const property = (chunks) => {
    const ends = new HeadAndTail(20);
    for (const chunk of chunks) ends.add(chunk);
    const whole = chunks.join("");
    const cut = `${whole.slice(0, 10)}\n[… ${whole.length - 20} characters left out …]\n${whole.slice(-10)}`;
    expect(String(ends)).toBe(whole.length <= 20 ? whole : cut);
  };
  fc.assert(fc.property(fc.array(fc.string()), property));
});

test("a duration is seconds or text", () => {
  const spellings = [900, "900", "15m", "15M", " 15 min ", "15 minutes", "0.25h"];
  expect(spellings.map((spelling) => duration.parse(spelling))).toEqual(spellings.map(() => 900_000));
  for (const bad of ["soon", "-1", -1, "2y", "1h 30x", "", " "])
    expect(duration.safeParse(bad).success, String(bad)).toBe(false);
});

test("Retry-After is read as seconds, milliseconds or a date", () => {
  const now = Date.parse("2030-01-01T00:00:00Z");
  const headers = [
    { "retry-after": "90" },
    { "retry-after-ms": "90000" },
    { "retry-after": "Tue, 01 Jan 2030 00:01:30 GMT" },
  ];
  expect(headers.map((header) => retryAfter(header, now) - now)).toEqual([90_000, 90_000, 90_000]);
  expect([retryAfter({}, now), retryAfter({ "retry-after": "later" }, now)]).toEqual([undefined, undefined]);
});

test("ids sort in the order they were made, even after one from the future", () => {
  const ids = Array.from({ length: 5000 }, () => newId("x"));
  expect([...new Set(ids)].sort()).toEqual(ids);
  const future = `x_${((Date.now() + 5000) * 1024).toString(32).padStart(11, "0")}vvvv`;
  expect(newId("x", future) > future).toBe(true);
});
