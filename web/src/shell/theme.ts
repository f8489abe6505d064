export const themes = ["system", "light", "dark"] as const;

export const currentTheme = () => localStorage.getItem("theme") ?? "system";

export function applyTheme(theme = currentTheme()): void {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}
