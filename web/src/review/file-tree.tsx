import { CheckIcon } from "lucide-react";
import { groupBy } from "../../../src/core/lists.ts";
import { visible } from "../ui/markdown.tsx";
import type { ChangedFile } from "./file-diff.tsx";

export const anchorOf = (path: string) => `file-${encodeURIComponent(path)}`;

interface TreeProps {
  files: ChangedFile[];
  isSeen(file: ChangedFile): boolean;
  /** The folder that all of them are in, with its last slash. */
  within?: string;
}

/** The folders that these files all lie in, below `within`, so that a chain of single folders takes one row. */
function commonFolder(files: ChangedFile[], within: string): string {
  const [first = ""] = files.map(({ path }) => path);
  const end = first.indexOf("/", within.length) + 1;
  const next = first.slice(0, end);
  return end > 0 && files.every(({ path }) => path.startsWith(next)) ? commonFolder(files, next) : within;
}

export function FileTree({ files, isSeen, within = "" }: TreeProps) {
  const groups = groupBy(files, ({ path }) => path.slice(within.length).replace(/\/.*/s, "/"));
  return (
    <ul className={within ? "ml-1.5 border-l pl-2" : ""}>
      {[...groups].map(([name, inside]) => {
        const [file] = inside;
        const folder = commonFolder(inside, within);
        return (
          <li key={name}>
            {file && !name.endsWith("/") ? (
              <button
                type="button"
                className="flex min-h-11 md:min-h-6 w-full items-center gap-1 rounded px-1 text-left hover:bg-wash"
                onClick={() => document.getElementById(anchorOf(file.path))?.scrollIntoView()}
              >
                <span className={`truncate ${file.status === "deleted" ? "line-through" : ""}`}>{visible(name)}</span>
                {isSeen(file) && <CheckIcon size={13} aria-label="Seen" className="ml-auto shrink-0 text-good" />}
              </button>
            ) : (
              <details open>
                <summary className="truncate px-1 leading-11 md:leading-6 text-muted">
                  {visible(folder.slice(within.length))}
                </summary>
                <FileTree files={inside} isSeen={isSeen} within={folder} />
              </details>
            )}
          </li>
        );
      })}
    </ul>
  );
}
