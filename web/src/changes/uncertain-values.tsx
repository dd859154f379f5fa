import type { SavePreview } from "../../../src/gateway/api.ts";
import { ChoiceGroup, ChoiceRow, toggled } from "../ui/fields.tsx";

interface Props extends SavePreview {
  confirmed: string[];
  onChange: (confirmed: string[]) => void;
}

/** What a save leaves out, and what it keeps only if the user vouches for it. */
export function UncertainValues({ uncertain, credentials, confirmed, onChange }: Props) {
  return (
    <>
      {uncertain.length > 0 && (
        <ChoiceGroup
          label="Values to keep"
          hint="agentpack cannot tell whether these are secret. Tick those that are not; the others are left out."
        >
          {uncertain.map(({ digest, key, value, after }) => (
            <ChoiceRow
              key={digest}
              type="checkbox"
              label={value}
              detail={after ? `${key}, after ${after}` : key}
              checked={confirmed.includes(digest)}
              onChange={(isOn) => onChange(toggled(confirmed, digest, isOn))}
            />
          ))}
        </ChoiceGroup>
      )}
      {credentials.length > 0 && (
        <p className="text-[13px] text-muted wrap-anywhere">
          The credentials found in these are left out:
          <span className="code mt-1 block">{credentials.join("\n")}</span>
        </p>
      )}
    </>
  );
}
