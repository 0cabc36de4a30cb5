import { Button, Checkbox, Group, Modal, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, when } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { Dialog } from "../../ui/Dialog";
import { type Fields, Form } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { NumberField } from "../../ui/NumberField";
import { SecretField } from "../../ui/SecretField";
import { nameOf, Status } from "../../ui/Status";
import { Page } from "../layout/Page";
import { useMe } from "./SignedIn";

type Role = Schemas["Person"]["role"];
const ROLES = (["reviewer", "adjudicator", "admin"] as const).map((value) => ({
  value,
  label: nameOf(value),
}));

export const usePeople = () =>
  useQuery({ queryKey: ["people"], queryFn: () => call(() => api.GET("/api/v1/people/")) });

const changePerson = (id: number, body: Schemas["PatchedPersonChangeRequest"]) =>
  call(() => api.PATCH("/api/v1/people/{id}/", { ...byId(id), body }));

function Experience({ person }: { person?: Schemas["Person"] }) {
  return (
    <Group gap="xs" align="end">
      <TextInput
        name="specialty"
        label="Specialty"
        description="For the study report"
        placeholder="Thoracic radiologist"
        defaultValue={person?.specialty}
        maxLength={100}
        flex={1}
      />
      <NumberField
        name="years"
        whole
        label="Years of experience"
        defaultValue={person?.years_of_experience}
        max={80}
        w={150}
      />
    </Group>
  );
}

const experienceOf = (field: Fields) => ({
  specialty: field("specialty"),
  years_of_experience: field("years") ? Number(field("years")) : null,
});

export function PeoplePage() {
  const me = useMe();
  const people = usePeople();
  const [invited, setInvited] = useState<Schemas["Invited"]>();
  const makeLink = (id: number, end_access = false) =>
    call(() => api.POST("/api/v1/people/{id}/link/", { ...byId(id), body: { end_access } })).then(setInvited);
  const link = useMutation({ mutationFn: (id: number) => makeLink(id) });
  const change = useMutation({
    mutationFn: (given: Parameters<typeof changePerson>) => changePerson(...given),
  });
  const add = (
    <Dialog label="Add a person">
      {(close) => (
        <Form
          action="Add and make a link"
          onSubmit={async (field) => {
            const body = { username: field("username"), role: field("role") as Role, ...experienceOf(field) };
            setInvited(await call(() => api.POST("/api/v1/people/", { body })));
            close();
          }}
        >
          <TextInput
            name="username"
            label="Username"
            description="Letters, digits and . @ + - _"
            required
            data-autofocus
            autoFocus
          />
          <NativeSelect name="role" label="Role" data={ROLES} />
          <Experience />
        </Form>
      )}
    </Dialog>
  );
  const actions = (person: Schemas["Person"]) =>
    person.is_active ? (
      <Group gap={4} justify="end">
        {person.has_second_factor && (
          <Dialog
            label="Remove second factor"
            title={`Remove the second factor of ${person.username}?`}
            variant="subtle"
            size="compact-sm"
          >
            {(close) => (
              <Form
                action="Remove"
                onSubmit={() =>
                  call(() => api.POST("/api/v1/people/{id}/second-factor/remove/", byId(person.id))).then(
                    close,
                  )
                }
              >
                <Text size="sm">
                  They will then be able to sign in with their password alone. Make sure that the request
                  really came from them.
                </Text>
              </Form>
            )}
          </Dialog>
        )}
        {person.has_password || person.last_login ? (
          <Dialog
            label="Reset password"
            title={`Reset the password of ${person.username}`}
            variant="subtle"
            size="compact-sm"
          >
            {(close) => (
              <Form
                action="Make a link"
                onSubmit={(field) => makeLink(person.id, !!field("end")).then(close)}
              >
                <Text size="sm">
                  You get a link that sets a new password. Until they use it, their old password works and
                  they stay signed in. Their API tokens keep working even after that.
                </Text>
                <Checkbox
                  name="end"
                  label="Cancel their old password, sessions and API tokens now"
                  description="Choose this if someone else may have access. Their second factor and single sign-on are not affected."
                />
              </Form>
            )}
          </Dialog>
        ) : (
          <Button variant="subtle" size="compact-sm" onClick={() => link.mutate(person.id)}>
            New link
          </Button>
        )}
        <Dialog
          label="Deactivate"
          title={`Deactivate ${person.username}?`}
          variant="subtle"
          color="red"
          size="compact-sm"
        >
          {(close) => (
            <Form
              action="Deactivate"
              onSubmit={() => changePerson(person.id, { is_active: false }).then(close)}
            >
              <Text size="sm">
                They are signed out and their tokens stop working. What they submitted stays, and their
                unfinished traces go to the other reviewers of each batch.
              </Text>
            </Form>
          )}
        </Dialog>
      </Group>
    ) : (
      <Button
        variant="subtle"
        size="compact-sm"
        onClick={() => change.mutate([person.id, { is_active: true }])}
      >
        Reactivate
      </Button>
    );
  return (
    <Page
      title="People"
      about="Add a reviewer, then send them the one-time link that sets their password."
      actions={add}
    >
      <Loaded query={people}>
        {(rows) => (
          <DataTable
            rows={rows}
            columns={{
              Username: ({ username }) => username,
              Role: ({ id, role, username }) => (
                <NativeSelect
                  aria-label={`Role of ${username}`}
                  size="xs"
                  w={130}
                  data={ROLES}
                  value={role}
                  disabled={username === me.username}
                  onChange={({ target }) => change.mutate([id, { role: target.value as Role }])}
                />
              ),
              Experience: (person) => (
                <Dialog
                  label={
                    [
                      person.specialty,
                      person.years_of_experience != null && count(person.years_of_experience, "year"),
                    ]
                      .filter(Boolean)
                      .join(", ") || "Add"
                  }
                  title={`Experience of ${person.username}`}
                  variant="subtle"
                  size="compact-sm"
                  fw={400}
                  maw={260}
                >
                  {(close) => (
                    <Form
                      action="Save"
                      onSubmit={(field) => changePerson(person.id, experienceOf(field)).then(close)}
                    >
                      <Experience person={person} />
                    </Form>
                  )}
                </Dialog>
              ),
              Status: (person) => (
                <Status
                  is={
                    !person.is_active
                      ? "deactivated"
                      : person.has_password || person.last_login
                        ? "active"
                        : "invited"
                  }
                />
              ),
              "Name in exports": ({ pseudonym }) => pseudonym,
              "Last sign-in": (person) => (person.last_login ? when(person.last_login) : "Never"),
              _actions: (person) => person.username !== me.username && actions(person),
            }}
          />
        )}
      </Loaded>
      <Modal
        opened={!!invited}
        onClose={() => setInvited(undefined)}
        title={`Send this link to ${invited?.person.username}`}
        size="lg"
      >
        <Stack>
          <SecretField label="One-time link" value={invited?.link ?? ""} />
          <Text size="sm" c="dimmed">
            The link lets them set their password. It works once, expires after seven days, and is not shown
            again.
          </Text>
        </Stack>
      </Modal>
    </Page>
  );
}
