import logo from "../logo.svg";

export const Logo = () => (
  <span className="flex items-center gap-2 font-semibold">
    <img src={logo} alt="" className="size-5" />
    Troupe
  </span>
);
