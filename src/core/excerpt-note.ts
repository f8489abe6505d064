import { plural } from "./text.ts";

/** The first line of a command's output when that has been cut. It tells a member how to read the rest. */
export const excerptNote = (outputId: string, length: number) =>
  `[This is an excerpt of ${outputId}, which has ${plural(length, "character")}. Read or search it with output_read.]`;

/** For a person, who has a command or a button for the rest and cannot call the member's tool. */
export const withoutExcerptNote = (output: string) => output.replace(/^\[This is an excerpt of out_\w+,.*\]\n/, "");
