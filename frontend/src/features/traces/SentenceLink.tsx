import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, useLocation } from "react-router";

interface Props {
  record: number;
  sentence: string;
  title?: string;
  children: ReactNode;
}

/** Opens a trace at one of its sentences. The sentence stays out of the address, which servers log. */
export function SentenceLink({ record, sentence, ...rest }: Props) {
  return <Anchor component={Link} to={`/traces/${record}`} state={{ sentence }} inherit {...rest} />;
}

export const useLinkedSentence = (): string | undefined => useLocation().state?.sentence;
