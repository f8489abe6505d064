// What a service manager is told. Neither file holds a key.

export interface ServiceDefinition {
  argv: string[];
  /** Only what is no secret, and must be there before Node starts. */
  variables: Record<string, string>;
  folder: string;
  log: string;
}

export const LABEL = "troupe";

/** systemd reads % as a specifier everywhere, and $ as a variable in a command. */
const unitWord = (word: string) => JSON.stringify(word).replaceAll("%", "%%");

export const systemdUnit = ({ argv, variables, folder }: ServiceDefinition) => `[Unit]
Description=Troupe, a home for teams of AI agents
StartLimitIntervalSec=0

[Service]
ExecStart=${argv.map((word) => unitWord(word).replaceAll("$", () => "$$")).join(" ")}
WorkingDirectory=${folder.replaceAll("%", "%%")}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}\n`)
  .join("")}Restart=on-failure
RestartSec=5
# The host ends its members' commands itself, once they have had a moment to finish.
KillMode=mixed

[Install]
WantedBy=default.target
`;

const xml = (tag: string, text: string) =>
  `<${tag}>${text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</${tag}>`;

export const launchdAgent = ({
  argv,
  variables,
  folder,
  log,
}: ServiceDefinition) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${xml("string", LABEL)}
  <key>ProgramArguments</key><array>${argv.map((word) => xml("string", word)).join("")}</array>
  <key>EnvironmentVariables</key><dict>${Object.entries(variables)
    .map(([name, value]) => xml("key", name) + xml("string", value))
    .join("")}</dict>
  <key>WorkingDirectory</key>${xml("string", folder)}
  <key>StandardOutPath</key>${xml("string", log)}
  <key>StandardErrorPath</key>${xml("string", log)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
