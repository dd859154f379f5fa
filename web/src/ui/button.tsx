import type { ComponentProps } from "react";
import { Icon, type IconName } from "./icon.tsx";

const BASE =
  "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-lg font-medium whitespace-nowrap " +
  "transition-colors disabled:opacity-50 max-wide:h-10";

const LOOKS = {
  primary: "bg-accent px-3 text-on-accent hover:bg-accent/90",
  danger: "bg-danger px-3 text-surface hover:bg-danger/90",
  plain: "border border-edge bg-surface px-3 text-ink hover:bg-wash",
  quiet: "px-2.5 text-muted hover:bg-wash hover:text-ink",
  icon: "w-8 text-muted hover:bg-wash hover:text-ink max-wide:w-10",
};

/** For links that look like buttons. */
export const buttonClass = (look: keyof typeof LOOKS = "plain") => `${BASE} ${LOOKS[look]}`;

interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof LOOKS;
  icon?: IconName;
  /** A busy button ignores clicks but is not disabled, so that it keeps the focus. */
  isBusy?: boolean;
}

export function Button({ look, icon, isBusy, className = "", children, onClick, ...rest }: ButtonProps) {
  const shown = isBusy ? "spinner" : icon;
  return (
    <button
      type="button"
      aria-disabled={isBusy || undefined}
      className={`${buttonClass(look)} ${className}`}
      onClick={isBusy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {shown && <Icon name={shown} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: IconName; label: string }) {
  return <Button look="icon" aria-label={label} title={label} {...rest} />;
}
