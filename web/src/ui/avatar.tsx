import { ServerIcon, UserIcon } from "lucide-react";

const sizes = { small: "size-5 text-xs", medium: "size-7 text-xs", large: "size-10 text-lg" };

const hueOf = (name: string) =>
  [...name].reduce((hue, letter) => (hue * 53 + (letter.codePointAt(0) ?? 0) * 37) % 360, 11);

export function Avatar({ name, size = "medium" }: { name: string; size?: keyof typeof sizes }) {
  const Icon = name === "operator" ? UserIcon : name === "host" ? ServerIcon : undefined;
  const colour = (light: number, dark: number) =>
    `light-dark(oklch(${light} 0.05 ${hueOf(name)}), oklch(${dark} 0.05 ${hueOf(name)}))`;
  return (
    <span
      aria-hidden
      className={`grid shrink-0 place-items-center rounded-full bg-wash font-semibold ${sizes[size]}`}
      style={Icon ? {} : { background: colour(0.92, 0.34), color: colour(0.36, 0.9) }}
    >
      {Icon ? <Icon size="55%" /> : [...name][0]?.toUpperCase()}
    </span>
  );
}

export const Person = ({ name }: { name: string }) => (
  <span className="inline-flex items-center gap-1.5">
    <Avatar name={name} size="small" />
    {name}
  </span>
);
