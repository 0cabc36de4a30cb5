import { Button, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ErrorAlert } from "./Loaded";

export type Fields = (name: string) => string;

interface Props {
  action: string;
  /** Gets the value of any named input. What it throws is shown above the button. */
  onSubmit(field: Fields): Promise<unknown>;
  disabled?: boolean;
  color?: string;
  /** For a long form, where Enter in a field means that the field is finished and not the form. */
  buttonOnly?: boolean;
  children: ReactNode;
}

export function Form({ action, onSubmit, disabled, color, buttonOnly, children }: Props) {
  const sending = useMutation({ mutationFn: onSubmit, meta: { inline: true } });
  return (
    <form
      onKeyDown={(event) => {
        const { key, target } = event;
        if (key === "Enter" && target instanceof HTMLInputElement && target.type !== "file")
          if (buttonOnly || target.type === "search" || target.hasAttribute("aria-haspopup"))
            event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        if (!sending.isPending) sending.mutate((name) => String(data.get(name) ?? ""));
      }}
    >
      <Stack>
        {children}
        <ErrorAlert error={sending.error} />
        <Button type="submit" loading={sending.isPending} disabled={disabled} color={color}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}
