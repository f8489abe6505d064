import { useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { Markdown, withJsonLaidOut } from "./markdown.tsx";

const EXCERPT = 600;

/** A long record is cut in a list, until the reader asks for it. */
export function Excerpt({ children }: { children: string }) {
  const text = withJsonLaidOut(children);
  const [isWhole, setWhole] = useState(false);
  const isLong = text.length > EXCERPT * 1.5;
  return (
    <>
      <Markdown>{isLong && !isWhole ? clip(text, EXCERPT) : text}</Markdown>
      {isLong && (
        <button type="button" className="touch link justify-self-start text-xs" onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show less" : "Show all"}
        </button>
      )}
    </>
  );
}
