import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "./button.tsx";
import { CancelButton, Sheet } from "./dialogs.tsx";
import { FormProblem, NameField } from "./fields.tsx";
import { toast } from "./toasts.tsx";

interface RenameProps {
  noun: string;
  name: string;
  description: string;
  rename: (name: string) => Promise<unknown>;
  onClose: () => void;
}

export function RenameSheet({ noun, description, rename, onClose, ...present }: RenameProps) {
  const [name, setName] = useState(present.name);
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => rename(name.trim()),
    onSuccess() {
      toast(`Renamed the ${noun}`);
      onClose();
    },
  });
  return (
    <Sheet
      isSmall
      title={`Rename ${noun}`}
      description={description}
      isBusy={isPending}
      onSubmit={mutate}
      onClose={onClose}
      buttons={
        <>
          <CancelButton disabled={isPending} />
          <Button type="submit" look="primary" isBusy={isPending}>
            Rename
          </Button>
        </>
      }
    >
      <NameField value={name} error={error} onChange={setName} />
      <FormProblem title={`Could not rename the ${noun}`} error={error} fields={["name"]} />
    </Sheet>
  );
}
