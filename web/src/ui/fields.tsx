import { type ComponentProps, type ReactNode, useEffect, useId, useRef } from "react";
import { MAX_NAME_LENGTH, type Problem } from "../../../src/gateway/api.ts";
import { problemOf } from "../api/client.ts";
import { ProblemBanner, ProblemText } from "./feedback.tsx";
import { Icon } from "./icon.tsx";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  problem?: Problem;
}

/** The problem of a failed request, if it is about that field. */
export function fieldProblem(error: unknown, field: string): Problem | undefined {
  const problem = error ? problemOf(error) : undefined;
  return problem?.field === field ? problem : undefined;
}

/** Shows a failure that none of the form's `fields` shows. */
export function FormProblem({ title, error, fields = [] }: { title: string; error: unknown; fields?: string[] }) {
  if (!error || fields.some((field) => fieldProblem(error, field))) return null;
  return <ProblemBanner title={title} problem={problemOf(error)} />;
}

type TextFieldProps = FieldProps & Omit<ComponentProps<"input">, "onChange"> & { onChange: (value: string) => void };

export function TextField({ label, hint, problem, onChange, ...input }: TextFieldProps) {
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(wiring) => (
        <input
          className="control"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          {...wiring}
          {...input}
        />
      )}
    </Field>
  );
}

export function NameField({ error, ...input }: Pick<TextFieldProps, "value" | "onChange"> & { error: unknown }) {
  return <TextField label="Name" maxLength={MAX_NAME_LENGTH} problem={fieldProblem(error, "name")} {...input} />;
}

export function SelectField({ label, hint, problem, ...select }: FieldProps & SelectProps) {
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(wiring) => <Select {...wiring} {...select} />}
    </Field>
  );
}

type Wiring = Pick<ComponentProps<"input">, "id" | "aria-invalid" | "aria-describedby">;

function Field({ label, hint, problem, children }: FieldProps & { children: (wiring: Wiring) => ReactNode }) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, "aria-invalid": Boolean(problem), "aria-describedby": `${id}-note` })}
      <Note id={`${id}-note`} hint={hint} problem={problem} />
    </div>
  );
}

function Note({ id, hint, problem }: { id: string } & Omit<FieldProps, "label">) {
  return (
    <div id={id} className="text-[13px] text-muted wrap-anywhere empty:hidden">
      {problem ? (
        <p role="alert" className="text-danger">
          <ProblemText problem={problem} />
        </p>
      ) : (
        hint
      )}
    </div>
  );
}

interface SelectProps extends Omit<ComponentProps<"select">, "onChange"> {
  options: { value: string; label: string; disabled?: boolean }[];
  onChange: (value: string) => void;
  /** Without a frame, for the tools above a list. */
  isQuiet?: boolean;
}

export function Select({ options, onChange, isQuiet, ...select }: SelectProps) {
  const quiet = "h-7 rounded-md pl-2 text-[13px] text-muted field-sizing-content hover:bg-wash max-wide:h-9";
  return (
    <span className={`relative flex min-w-0 items-center ${isQuiet ? "self-start" : ""}`}>
      <select
        className={`cursor-pointer appearance-none truncate pr-8 ${isQuiet ? quiet : "control"}`}
        onChange={(event) => onChange(event.target.value)}
        {...select}
      >
        {options.map(({ label, ...option }) => (
          <option key={option.value} className="bg-raised" {...option}>
            {label}
          </option>
        ))}
      </select>
      <Icon name="down" className="pointer-events-none absolute right-2.5 size-3.5 text-muted" />
    </span>
  );
}

interface ChoiceProps extends Omit<ComponentProps<"input">, "onChange"> {
  type: "checkbox" | "radio";
  label: ReactNode;
  detail?: ReactNode;
  onChange: (isChecked: boolean) => void;
}

export function Choice({ label, detail, onChange, className = "", ...input }: ChoiceProps) {
  return (
    <label className={`flex min-w-0 gap-3 has-enabled:cursor-pointer has-disabled:text-muted ${className}`}>
      <input className="mt-0.5 size-4 shrink-0" onChange={(event) => onChange(event.target.checked)} {...input} />
      <span className="min-w-0 flex-1 wrap-anywhere">
        <span className="block font-medium">{label}</span>
        {detail && <span className="block text-[13px] text-muted">{detail}</span>}
      </span>
    </label>
  );
}

/** A row of a `ChoiceGroup`. */
export function ChoiceRow({ aside, ...choice }: ChoiceProps & { aside?: ReactNode }) {
  return (
    <div className="flex items-center gap-2 pr-3 has-checked:bg-accent/5">
      <Choice className="flex-1 py-2.5 pl-3.5" {...choice} />
      {aside}
    </div>
  );
}

export function ChoiceGroup({ label, hint, problem, children }: FieldProps & { children: ReactNode }) {
  const id = useId();
  return (
    <fieldset aria-describedby={id} className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="card">{children}</div>
      <Note id={id} hint={hint} problem={problem} />
    </fieldset>
  );
}

export const toggled = (values: string[], value: string, isOn: boolean) =>
  isOn ? [...values, value] : values.filter((other) => other !== value);

interface FilterProps {
  label: string;
  value: string | undefined;
  onChange: (value: string | undefined) => void;
}

/** Its value lives in the address, which lags behind typing, so the field follows it only while it has no focus. */
export function Filter({ label, value = "", onChange }: FilterProps) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <div className="relative flex min-w-0 items-center">
      <Icon name="search" className="pointer-events-none absolute left-2.5 text-muted" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        autoCapitalize="none"
        spellCheck={false}
        className="control border-line pl-8.5"
        onChange={(event) => onChange(event.target.value || undefined)}
      />
    </div>
  );
}
