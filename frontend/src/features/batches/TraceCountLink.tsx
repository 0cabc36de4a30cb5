import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { number } from "../../domain/vocabulary";

export const traceListUrl = (tag: string, about: string): string =>
  `?${new URLSearchParams({ behind: tag, about })}`;

interface Props {
  tag: string;
  /** The heading of the list that it opens. */
  about: string;
  count: number;
  children?: ReactNode;
}

/** A count that opens the traces behind it. */
export function TraceCountLink({ tag, about, count, children = number(count) }: Props) {
  return count ? (
    <Anchor component={Link} to={traceListUrl(tag, about)} inherit underline="always">
      {children}
    </Anchor>
  ) : (
    children
  );
}
