export const NO_REPLY = "[no reply]";

const TAG = "(?:think|thinking|thought|reasoning)";
const LEADING_BLOCK = new RegExp(`^\\s*<(${TAG})>.*?(?:</\\1>|$)`, "is");
/** Some chat templates write the opening tag themselves, so the reply has only the closing one. */
const LONE_CLOSING_TAG = /^(?:(?!<think>).)*?(?<![`"'])<\/think>(?=[ \t]*(?:\n|$)|\[no reply\])/is;

/** Open models' servers often leave the reasoning at the start of the text. A tag further on is part of what is said. */
export function withoutReasoning(text: string): string {
  let rest = text.includes("</think>") ? text.replace(LONE_CLOSING_TAG, "") : text;
  while (LEADING_BLOCK.test(rest)) rest = rest.replace(LEADING_BLOCK, "");
  return rest === text ? text : rest.trimStart();
}

/** Whether a text says nothing, with or without the quotes, emphasis or full stop that a model may put around the marker. */
export const isNoReply = (text: string) =>
  text.trim() === "" || /^(```\w+)?[\s`*_"'“”\\]*[[(]\s*no[ _-]?reply\s*\\?[\])][\s`*_"'“”.!]*$/i.test(text.trim());
