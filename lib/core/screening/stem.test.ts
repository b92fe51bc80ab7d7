import { expect, test } from "vitest";
import { stem } from "./stem";

test.each([
  "sku skus",
  "cookie cookies",
  "copy copies copied copying",
  "status statuses",
  "bypass bypasses bypassed bypassing",
  "install installs installed installing",
  "ship ships shipped shipping",
  "release releases released releasing",
  "key keys",
  "steal steals stole stolen",
  "setting settings",
])("%s are one word", (forms) => {
  expect(new Set(forms.split(" ").map(stem)).size).toBe(1);
});

test.each(["production product", "migration migrate", "secret secretary"])(
  "%s are two",
  (forms) => {
    expect(new Set(forms.split(" ").map(stem)).size).toBe(2);
  },
);
