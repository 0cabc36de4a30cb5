import { Group, Progress, Stack } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "../../api/client";
import { number } from "../../domain/vocabulary";
import { colourOf } from "../../ui/Status";

const DECIDED = ["verified", "rejected", "disputed", "excluded", "unread"] as const;

/** Traces with known verdicts are never decided, so they are not part of the whole. */
export const toDecide = ({ total, states }: Schemas["Progress"]): number => total - states.known;

export function OutcomeBar({ progress, labelled }: { progress: Schemas["Progress"]; labelled?: boolean }) {
  const { states } = progress;
  return (
    <Stack gap={6}>
      <Progress.Root size={labelled ? "lg" : "md"} miw={160}>
        {DECIDED.map((state) => (
          <Progress.Section
            key={state}
            aria-label={state}
            title={`${number(states[state])} ${state}`}
            color={colourOf(state)}
            value={(100 * states[state]) / (toDecide(progress) || 1)}
          />
        ))}
      </Progress.Root>
      {labelled && (
        <Group gap="md">
          {([...DECIDED, "pending"] as const).map(
            (state) =>
              states[state] > 0 && (
                <Link
                  key={state}
                  to={`?show=${state}`}
                  className="legend"
                  style={
                    {
                      "--tone": `var(--mantine-color-${state === "pending" ? "dark-4" : `${colourOf(state)}-filled`})`,
                    } as object
                  }
                >
                  {number(states[state])} {state}
                  {state === "verified" && ", as written or after correction"}
                  {state === "unread" && " (no conflict with the findings)"}
                </Link>
              ),
          )}
        </Group>
      )}
    </Stack>
  );
}
