/** The signs in a command's output that the sandbox or a setting is at fault, and what to do about each. */
const CAUSES: [sign: RegExp, cure: (found: string, hasSetup: boolean) => string][] = [
  [
    /The sandbox refused to connect to (.+?)\. Only/,
    (hosts) => `It asked for ${hosts}. To allow that, add it to --network.`,
  ],
  [
    /ENOTFOUND|EAI_AGAIN|ENETUNREACH|Could not resolve host|failure in name resolution|no such host|UnknownHost/i,
    () => "It wanted the network. Name the hosts with --network. A program that ignores HTTPS_PROXY cannot reach them.",
  ],
  [
    /(?:ECONNREFUSED|onnection refused).*?(?:127\.0\.0\.1|localhost|::1):(\d+)|(?:127\.0\.0\.1|localhost)\W.*?(\d{4,5}).*?refused/,
    (port) => `Nothing listens on its own localhost. For a server on this machine, use --network localhost:${port}.`,
  ],
  [
    /EROFS|Read-only file system|ENOENT.*, mkdir /,
    () => "It wrote outside its folder, /tmp and the team's caches. Point the tool at one of those with --env.",
  ],
  [
    /docker\.sock|Docker daemon/,
    () => "Docker is out of reach. Start the service yourself, and open its port with --network.",
  ],
  [
    /command not found|: not found$|Cannot find (?:module|package)|No module named/m,
    (_, hasSetup) =>
      hasSetup
        ? "Something that it needs is not installed. Setup must install it, or it must be on the host's PATH."
        : "A task's folder starts with no dependencies. Install them with --setup.",
  ],
];

export const likelyCauses = (output: string, { hasSetup }: { hasSetup: boolean }) =>
  CAUSES.flatMap(([sign, cure]) => {
    const found = sign.exec(output);
    return found ? cure(found[1] ?? found[2] ?? "", hasSetup) : [];
  });
