import { SimpleGrid, TextInput } from "@mantine/core";
import type { Fields } from "../../ui/Form";
import { useDatasets } from "../traces/datasets";

export const publication = (field: Fields) => ({
  url: field("url"),
  creator: field("creator"),
  licence: field("licence"),
});

/** What a dataset card and Croissant metadata need to know. */
export function PublicationFields({ dataset }: { dataset: string }) {
  const licence = useDatasets().data?.find(({ name }) => name === dataset)?.licence;
  return (
    <>
      <TextInput
        key={licence}
        name="licence"
        label="The source's licence"
        description={
          licence
            ? "Taken from the dataset card that was imported with the traces."
            : "No dataset card that names a licence was imported with the traces."
        }
        placeholder="Such as cc-by-nc-sa-4.0"
        defaultValue={licence}
        maxLength={100}
      />
      <SimpleGrid cols={2}>
        <TextInput name="creator" label="Creator" placeholder="Your group" maxLength={200} />
        <TextInput
          name="url"
          type="url"
          label="Where it will be published"
          placeholder="https://"
          maxLength={500}
        />
      </SimpleGrid>
    </>
  );
}
