import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { useRef } from "react";
import { IconButton } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";

export interface MenuItem {
  label: string;
  icon: IconName;
  isDangerous?: boolean;
  onSelect: () => void;
}

export function Menu({ label, items }: { label: string; items: (MenuItem | false)[] }) {
  const chosen = useRef<MenuItem>(undefined);

  // An item acts once the focus is back on the button, so that a dialog it opens can return there.
  function act() {
    const item = chosen.current;
    chosen.current = undefined;
    if (item) queueMicrotask(item.onSelect);
  }

  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>
        <IconButton icon="more" label={label} />
      </Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          align="end"
          sideOffset={4}
          onCloseAutoFocus={act}
          className="z-40 min-w-52 rounded-xl border bg-raised p-1 shadow-lg outline-none motion-safe:animate-fade"
        >
          {items.map(
            (item) =>
              item && (
                <Dropdown.Item
                  key={item.label}
                  onSelect={() => {
                    chosen.current = item;
                  }}
                  className={`flex h-8 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 outline-none data-highlighted:bg-wash max-wide:h-11 ${item.isDangerous ? "text-danger" : ""}`}
                >
                  <Icon name={item.icon} className="opacity-70" />
                  {item.label}
                </Dropdown.Item>
              ),
          )}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}
