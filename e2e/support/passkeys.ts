import { expect } from "@playwright/test";

/** Gives the page Chromium's virtual authenticator, which answers every prompt at once. */
export async function addAuthenticator(page) {
  const client = await page.context().newCDPSession(page);
  await client.send("WebAuthn.enable");
  const options = {
    protocol: "ctap2",
    transport: "internal",
    hasResidentKey: true,
    hasUserVerification: true,
    isUserVerified: true,
    automaticPresenceSimulation: true,
  };
  const { authenticatorId } = await client.send("WebAuthn.addVirtualAuthenticator", { options });
  return {
    setUserVerified: (isUserVerified) =>
      client.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified }),
    credentials: async () =>
      (await client.send("WebAuthn.getCredentials", { authenticatorId })).credentials,
  };
}

/**
 * Gives a signed-in page an authenticator, and adds its passkey on the Account page. Returns the
 * authenticator.
 */
export async function enrolOnPage(page, name = "Test passkey") {
  const authenticator = await addAuthenticator(page);
  await page.goto(URL.parse("/app/account", page.url())?.href ?? "/app/account");
  await page.getByRole("button", { name: "Add a passkey" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill(name);
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: name })).toBeVisible();
  return authenticator;
}
