import { api, byId, call, type Schemas } from "../../api/client";
import { DeleteDialog } from "../../ui/DeleteDialog";
import { RenameDialog } from "../../ui/RenameDialog";
import { ReleaseDialog } from "../batches/ReleaseDialog";

interface Props {
  dataset: Schemas["Dataset"];
  /** With its new name, or null once it is deleted. */
  onChange(name: string | null): void;
}

export function DatasetControls({ dataset: { id, name }, onChange }: Props) {
  return (
    <>
      <RenameDialog
        noun="dataset"
        name={name}
        rename={async (name) => {
          await call(() => api.PATCH("/api/v1/datasets/{id}/", { ...byId(id), body: { name } }));
          onChange(name);
        }}
      />
      <DeleteDialog
        noun="dataset"
        name={name}
        preview={() => call(() => api.GET("/api/v1/datasets/{id}/deletion/", byId(id)))}
        remove={async (discard_drafts) => {
          const params = { path: { id }, query: { discard_drafts } };
          await call(() => api.DELETE("/api/v1/datasets/{id}/", { params }));
          onChange(null);
        }}
      />
      <ReleaseDialog dataset={name} />
    </>
  );
}
