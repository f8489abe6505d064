export const NO_REPLY = "[no reply]";

const OPENING_TAG = /^\s*(?:<(think|thinking|thought|reasoning)>|\[THINK\])/i;

/** Some chat templates write the opening tag themselves, so the reply has only the closing one. One in code is part of the text. */
function afterLoneClosingTag(text: string): string {
  const at = text.indexOf("</think>");
  const before = text.slice(0, Math.max(at, 0));
  const isInCode = [/```/g, /(?<!`)`(?!`)/g].some((marks) => (before.match(marks)?.length ?? 0) % 2 === 1);
  const isMentioned = isInCode || before.includes("<think>") || /^ [a-z]/.test(text.slice(at + "</think>".length));
  return at < 0 || isMentioned ? text : text.slice(at + "</think>".length);
}

/**
 * Open models' servers often leave the reasoning at the start of the text. A tag further on is part of what is said, and so is
 * one that is never closed, unless the reply was cut.
 */
export function withoutReasoning(text: string, { isCut = false } = {}): string {
  let rest = afterLoneClosingTag(text);
  for (let tag = OPENING_TAG.exec(rest); tag; tag = OPENING_TAG.exec(rest)) {
    const closing = new RegExp(tag[1] ? `</${tag[1]}>` : "\\[/THINK\\]", "i").exec(rest);
    if (!closing && isCut) return "";
    if (!closing) break;
    rest = rest.slice(closing.index + closing[0].length);
  }
  return rest === text ? text : rest.trimStart();
}

const MARKER = /^(```[a-z]+)?[\s`*_"'“”\\]*[[(]\s*no[ _-]?reply\s*\\?[\])][\s`*_"'“”.!]*$/i;

/** Whether a text says nothing, with or without the quotes, emphasis or full stop that a model may put around the marker. */
export const isNoReply = (text: string) => text.trim() === "" || MARKER.test(text.trim());
