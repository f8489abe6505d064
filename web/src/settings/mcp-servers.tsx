import type { McpServer } from "../../../src/core/mcp-servers.ts";
import { listOf } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import type { ItemOf } from "../api/types.ts";
import { FormButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { ROWS } from "../ui/loaded.tsx";
import { noteDone, noteWarnings } from "../ui/notes.ts";

const EXAMPLE = '{ "mcpServers": { "docs": { "command": "npx", "args": ["-y", "docs-server"] } } }';

/** The host never shows a server's settings, which may hold secrets, so a server is replaced whole and not edited. */
export function McpServers({ profile: { name, mcpServers, revision } }: { profile: ItemOf<"profile_list"> }) {
  const change = (mcp_changes: Record<string, McpServer | null>) =>
    call("profile_update", { name, mcp_changes, expected_revision: revision });

  async function add({ text }: Values): Promise<void> {
    const { serversIn } = await import("../../../src/core/mcp-config-file.ts");
    const { servers, ignored } = serversIn(text("mcp_changes"), "mcp_changes: This");
    await change(servers);
    noteDone(`Saved ${listOf(Object.keys(servers))}.`);
    if (ignored.length > 0) noteWarnings([`These keys are ignored: ${listOf(ignored)}.`]);
  }

  return (
    <>
      {mcpServers.length > 0 && (
        <ul className={ROWS}>
          {mcpServers.map((server) => (
            <li key={server} className="row justify-between !py-2">
              <span className="font-medium">{server}</span>
              <FormButton
                button={{ look: "danger", children: "Remove", "aria-label": `Remove ${server}` }}
                title={`Remove ${server}`}
                description="Its settings are deleted, and members lose its tools from their next turn."
                submit="Remove"
                look="danger"
                onSubmit={() => change({ [server]: null })}
              />
            </li>
          ))}
        </ul>
      )}
      <Form submit="Add servers" draft={`servers of ${name}`} onSubmit={add}>
        <TextArea
          label="Servers to add"
          name="mcp_changes"
          rows={6}
          required
          spellCheck={false}
          placeholder={EXAMPLE}
          className="[&_textarea]:font-mono [&_textarea]:text-xs"
          hint={`Paste an editor's or a coding CLI's MCP settings. One with a name that is here replaces it. Write \${NAME} for a key in the host's environment. Servers run outside the sandbox.`}
        />
      </Form>
    </>
  );
}
