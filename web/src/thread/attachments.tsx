import { PaperclipIcon, XIcon } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { isImage } from "../../../src/core/media.ts";
import { call } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";
import { Button, ForOwner } from "../ui/button.tsx";
import { useKeptJson } from "../ui/kept-state.ts";
import { visible } from "../ui/markdown.tsx";
import { Refusal } from "../ui/refusal.tsx";

export type Attached = Message["attachments"][number];

const MOST = 10;

const sizeInWords = (bytes: number) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;

const inBase64 = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });

/** The files of a draft. Each is uploaded as it is chosen, so a reload keeps it. */
export function useAttachments(draft: string) {
  const { project_id } = useTeam();
  const [files, setFiles] = useKeptJson<Attached[]>(`files ${project_id} ${draft}`, [], sessionStorage);
  const upload = useChange(async (chosen: File[]) => {
    if (files.length + chosen.length > MOST) throw new Error(`A message takes ${MOST} files at most.`);
    for (const file of chosen) {
      const added = await call("attachment_add", { project_id, name: file.name, content_base64: await inBase64(file) });
      setFiles((now) => [...now, added]);
    }
  });
  const remove = (ids: string[]) => setFiles((now) => now.filter(({ id }) => !ids.includes(id)));
  return {
    files,
    ids: files.map(({ id }) => id),
    upload,
    remove,
    missing: upload.isPending && "A file is still being uploaded",
  };
}

type Attachments = ReturnType<typeof useAttachments>;

/** Takes the files that are pasted or dropped on what it holds, and lists them above it. */
export function DropArea({
  attachments: { files, upload, remove },
  children,
}: {
  attachments: Attachments;
  children: ReactNode;
}) {
  function take(event: { preventDefault(): void }, given: FileList): void {
    if (given.length === 0) return;
    event.preventDefault();
    void upload.mutateAsync([...given]).catch(() => {});
  }
  return (
    <ForOwner>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the Attach button does the same for the keyboard */}
      <div
        className="grid grid-cols-1 gap-2"
        onPaste={(event) => take(event, event.clipboardData.files)}
        onDrop={(event) => take(event, event.dataTransfer.files)}
        onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      >
        {upload.error && <Refusal error={upload.error} />}
        <ul aria-label="Attached" className="row empty:hidden">
          {files.map(({ id, name, bytes }) => (
            <li key={id} className="flex max-w-full items-center gap-1.5 rounded-md border pl-2">
              <span className="truncate">{visible(name)}</span>
              <span className="meta whitespace-nowrap">{sizeInWords(bytes)}</span>
              <Button
                look="quiet"
                icon={XIcon}
                aria-label={`Remove ${name}`}
                className="!h-6 !px-1"
                onClick={() => remove([id])}
              />
            </li>
          ))}
        </ul>
        {children}
      </div>
    </ForOwner>
  );
}

export function AttachButton({
  attachments: { upload },
  children,
}: {
  attachments: Attachments;
  children?: ReactNode;
}) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          upload.mutate([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <Button
        look="quiet"
        icon={PaperclipIcon}
        aria-label="Attach files"
        className="justify-self-start"
        pending={upload.isPending}
        onClick={() => picker.current?.click()}
      >
        {children}
      </Button>
    </>
  );
}

export const AttachedFiles = ({ files }: { files: Attached[] }) =>
  files.length > 0 && (
    <ul aria-label="Attachments" className="row mt-1 items-end">
      {files.map(({ id, name, mediaType, bytes }) => (
        <li key={id} className="min-w-0">
          <a href={`/api/attachments/${id}`} target="_blank" rel="noreferrer" className="link grid gap-1 text-xs">
            {isImage(mediaType) && (
              <img src={`/api/attachments/${id}`} alt="" className="h-28 max-w-full rounded-md border object-contain" />
            )}
            {visible(name)}, {sizeInWords(bytes)}
          </a>
        </li>
      ))}
    </ul>
  );
