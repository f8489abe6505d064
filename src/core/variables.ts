// A team's variables as people type them: `NAME=VALUE`, or `NAME` alone for the host's own value.

export const variablesIn = (items: string[]): Record<string, string | null> =>
  Object.fromEntries(
    items.map((item) => {
      const [name = "", ...value] = item.split("=");
      return [name, value.length > 0 ? value.join("=") : null];
    }),
  );

export const variablesInWords = (env: Record<string, string | null>) =>
  Object.entries(env).map(([name, value]) => (value === null ? name : `${name}=${value}`));
