import { oneOf } from "../../../src/core/lists.ts";
import { EXAMPLE_MODEL } from "../../../src/core/models/suggested.ts";
import { listOf } from "../../../src/core/text.ts";
import type { BackendName, Permission } from "../../../src/core/vocabulary.ts";
import { backends, codingAgents, permissions } from "../../../src/core/vocabulary.ts";
import { useAll, useRead } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import type { Fields } from "../ui/edits.ts";
import { Input, Select } from "../ui/fields.tsx";
import { useField, type Values } from "../ui/form-state.ts";
import { backendNames } from "../ui/format.tsx";

const HOSTED = backends.filter((backend) => backend !== "external" && backend !== "peer");

const permissionChoices = [
  ["safe", "Safe: reads, and asks before it writes"],
  ["edits", "Edits: changes files in the workspace"],
  ["auto", "Auto (recommended): also runs sandboxed commands"],
] as const;

interface StaffingProps {
  /** The words for leaving a setting to somebody else. Without them, each must be chosen. */
  inherit?: string;
  allowsExternal?: boolean;
}

function PeerSelect() {
  const peers = useAll("peer_list");
  return (
    <Select
      label="Peer"
      name="peer"
      required
      none="Choose a peer"
      choices={peers.map(({ name }) => name)}
      hint="Pair with one under Settings, Peers."
    />
  );
}

/** What runs a member, and what it may do. */
export function StaffingFields({ inherit, allowsExternal }: StaffingProps) {
  const host = useRead("host_get", {}).data;
  const [backend, setBackend] = useField("backend", "Runs on");
  const [, setModel] = useField("model_id", "Model");
  const isMissing = (name: string) => host?.codingAgents.some((agent) => agent.name === name && !agent.isInstalled);
  const keyed = host?.providers.filter(({ isSet }) => isSet).map(({ name }) => name) ?? [];
  const isCli = oneOf(codingAgents, backend) !== undefined;
  const modelHint = isCli
    ? "Leave it empty for the CLI's own choice."
    : `As PROVIDER/ID. ${keyed.length > 0 ? `The host is set up for: ${listOf(keyed)}.` : "The host was started with no provider's key, so only ollama/ID can work."}`;
  return (
    <>
      {!inherit && host && host.choices.length > 0 && (
        <fieldset className="row col-span-full min-w-0">
          <legend className="mb-1.5 font-medium">Found on this host</legend>
          {host.choices.map((choice) => (
            <Button
              key={choice.model ?? choice.backend}
              title={choice.because}
              onClick={() => {
                setBackend(choice.backend);
                setModel(choice.model ?? "");
              }}
            >
              {choice.model ?? backendNames[choice.backend]}
            </Button>
          ))}
        </fieldset>
      )}
      <Select
        label="Runs on"
        name="backend"
        none={inherit}
        choices={(allowsExternal ? backends : HOSTED).map((name) => [
          name,
          `${backendNames[name]}${isMissing(name) ? " (not installed)" : ""}`,
        ])}
        hint={
          backend === "external"
            ? "Any MCP client that holds its token. Mint one under Settings, Tokens."
            : isCli && "It uses that CLI's own login on the host's machine."
        }
      />
      {backend === "peer" && <PeerSelect />}
      {backend !== "external" && backend !== "peer" && (inherit || !isCli) && (
        <Input
          label="Model"
          name="model_id"
          placeholder={inherit ?? host?.model ?? EXAMPLE_MODEL}
          required={!inherit && host?.model === null}
          hint={modelHint}
        />
      )}
      <Select
        label="Permission"
        name="permission"
        none={inherit}
        choices={permissionChoices}
        hint="With Safe or Edits, commands other than the team's check wait for your approval."
      />
    </>
  );
}

export interface Staffing {
  backend?: BackendName | null | undefined;
  model?: string | null | undefined;
  permission?: Permission | null | undefined;
}

export const staffingFields = ({ backend, model, permission }: Staffing): Fields => ({
  backend: backend ?? "",
  model_id: model ?? "",
  permission: permission ?? "",
});

/** For a member or a profile. Null leaves a setting to somebody else. */
export function ownStaffingIn(values: Values) {
  const { backend = null, model_id = null, permission = null } = staffingIn(values);
  return { backend, model_id, permission };
}

export const staffingIn = ({ choice, given }: Values) => ({
  backend: choice("backend", backends),
  model_id: given("model_id"),
  permission: choice("permission", permissions),
});

export const teamStaffingIn = (values: Values) => ({
  ...staffingIn(values),
  backend: values.choice("backend", HOSTED),
});
