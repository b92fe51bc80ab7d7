// How the portal describes a type of channel, so that a page can show one that it has never met.
import { z } from "zod";

const text = z.string();

export const audience = z
  .enum(["members", "room", "program", "log"])
  .describe(
    "members: each person who may decide, so there is one such channel at most. " +
      "room: one place that people read, which hears only of holds that still wait. " +
      "program: one endpoint, which hears of every hold and of its outcome. " +
      "log: one receiver, which gets every entry of the log, and which no rule can name.",
  );

const channelWords = z.object({
  name: text.describe("Such as Mail."),
  one: text.describe("One of them within a sentence, such as: a mail server."),
  icon: z
    .enum(["mail", "chat", "webhook", "phone", "stream"])
    .describe("Which icon stands for it."),
  purpose: text.describe("What it does, for someone who chooses a type."),
  name_example: text.optional().describe("An example of a channel's name."),
  address: text
    .optional()
    .describe("Where it goes. {destination} and the names of listed settings stand for those."),
  checkpoint: text.optional().describe("Who gets a daily checkpoint, and in what form."),
  tested: text.describe("That a test arrived. {email} stands for the address of whoever asked."),
  removal: text.optional().describe("What removing it does, if more than to drop its messages."),
  disabled: z
    .object({
      cause: text.describe("It follows: since."),
      remedy: text.describe("What an admin can do about it."),
    })
    .optional()
    .describe("For a type that can disable itself."),
  issued_secret: z
    .object({
      title: text.describe("What the secret is called."),
      note: text.describe("What to do with it."),
    })
    .optional()
    .describe("For a type whose save can answer with a secret."),
});

const formField = z.object({
  name: text.describe("Its name in the body, and among the listed settings unless it is secret."),
  label: text.describe("The words beside it."),
  control: z
    .enum(["text", "url", "email", "password", "number", "select", "lines"])
    .describe("The kind of input."),
  hint: text.optional().describe("Help to show with it."),
  placeholder: text.optional().describe("What it shows while it is empty."),
  min: z.number().optional().describe("The least that a number may be."),
  max: z.number().optional().describe("The most that a number may be."),
  options: z
    .array(
      z.object({
        value: text.describe("What the body gets."),
        label: text.describe("What the person reads."),
        hint: text.optional().describe("Help to show while it is chosen."),
        suggests: z
          .record(text, z.union([text, z.number()]))
          .optional()
          .describe("The values that other fields take when this is chosen."),
      }),
    )
    .optional()
    .describe("The choices of a `select`."),
  optional: z.boolean().optional().describe("It may be left empty."),
  secret: z.boolean().optional().describe("It is never shown again, and stays if left empty."),
  nullable: z.boolean().optional().describe("Null removes it, and is sent while it is hidden."),
});

const formRow = z.object({
  fields: z.array(formField).describe("One, or two side by side."),
  toggle: z
    .object({ name: text, label: text.describe("The words beside it.") })
    .optional()
    .describe("A checkbox that shows the row. The listed setting of this name ticks it."),
  only_new: z.boolean().optional().describe("The row is only for a channel that is being added."),
  summary: text.optional().describe("The row is folded away behind these words."),
  unless: z
    .object({
      field: text.describe("The name of another field."),
      is: text.describe("That field's value."),
    })
    .optional()
    .describe("The row is hidden while that choice is made."),
});

const changeOption = z.object({
  name: text,
  label: text.describe("The words beside it."),
  hint: text.describe("Help to show with it."),
});

const formSetup = z.object({
  words: text.describe("What to do with it."),
  label: text.describe("What it is called."),
  text: text.describe("The text itself."),
});

export const channelTypeItem = z.object({
  type: text.describe("The `type` of such a channel."),
  audience,
  words: channelWords.describe("What the pages say of it."),
  form: z
    .object({
      setup: formSetup.optional().describe("A text to paste at the other end first."),
      rows: z.array(formRow).describe("Its rows, from the top."),
      change_options: z
        .array(changeOption)
        .optional()
        .describe("Checkboxes for a channel that exists."),
    })
    .describe("The form that makes or changes one."),
});

export type Audience = z.infer<typeof audience>;
export type ChannelWords = z.infer<typeof channelWords>;
export type ChannelTypeItem = z.infer<typeof channelTypeItem>;
export type FormField = z.infer<typeof formField>;
export type FormRow = z.infer<typeof formRow>;

/** A form that can name only the fields which its channel's body has. */
export interface ChannelForm<Name extends string, ChangeName extends string> {
  setup?: z.infer<typeof formSetup>;
  rows: (FormRow & { fields: { name: Name }[]; unless?: { field: Name } })[];
  change_options?: (z.infer<typeof changeOption> & { name: ChangeName })[];
}
