import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { attachmentById, TEXT, textOfAttachment } from "../../domain/messaging/attachments.ts";
import type { Row } from "../../store/tables.ts";
import type { Turn } from "../turns/turn.ts";
import { onDisk } from "./text-files.ts";
import { defineTool, mediaOutput, pageInWords } from "./tool.ts";
import { confine, workspaceOf } from "./workspace-paths.ts";

/** For what a model cannot be shown, such as an archive or a spreadsheet, and for what belongs in the project. */
async function saveTo(turn: Turn, path: string, { id, name, base64 }: Row<"attachments">): Promise<string> {
  const workspace = workspaceOf(turn);
  if (!workspace) throw new Refusal("invalid", "You have no workspace to save it in.");
  const shown = relative(workspace.root, confine(workspace, path, "write"));
  if (turn.input.member.permission === "safe")
    await turn.requireApproval(
      { tool: "read_attachment", input: { id, path: shown }, preview: `${name} → ${shown}` },
      `save ${name} as ${shown}`,
    );
  const file = confine(workspace, path, "write");
  onDisk(shown, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, Buffer.from(base64, "base64"), { flag: "wx" });
  });
  return `Saved as ${shown}. Delete it again unless it belongs in the project.`;
}

export const readAttachment = defineTool({
  name: "read_attachment",
  description: "Read a file that the operator attached. With save_as, write it to your workspace instead.",
  input: z.object({ id: field.reference, from: z.number().int().min(0).optional(), save_as: field.optionalLine }),
  async run({ turn }: { turn: Turn }, { id, from = 0, save_as }) {
    const attachment = await turn.change((context) => attachmentById({ ...context, actor: turn.actor }, id));
    const { name, media_type, base64 } = attachment;
    if (save_as) return saveTo(turn, save_as, attachment);
    if (media_type === TEXT) return pageInWords("attachment", textOfAttachment(attachment), from);
    const shown = mediaOutput(name, Buffer.from(base64, "base64"));
    if (!shown)
      throw new Refusal(
        "invalid",
        `${name} is not UTF-8 text, an image or a PDF. Save it with save_as, and open it with a command.`,
      );
    return shown;
  },
});
