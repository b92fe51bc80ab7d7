// The kept list of tokens that are known by their shape alone, wherever they stand.
// To add one, give its issuer's prefix and the shortest tail that no ordinary word would have.
// Tails are shorter than the real ones, because a client may have cut the command mid-token.

const SHAPES: [name: string, shape: RegExp][] = [
  ["Holdpoint token", /(?:rfx_(?:gate|reg|ac)_[\w-]{16,}|hp[is]?_[\w-]{32,})/],
  ["GitHub token", /(?:gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,})/],
  ["GitLab token", /gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{16,}(?:\.\w+)*/],
  ["GitLab token", /GR1348941[\w-]{10,}/],
  ["Atlassian token", /AT(?:ATT|CTT|BB)[\w=-]{24,}/],
  ["Slack token", /(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}/],
  ["Stripe key", /(?:[sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/=]{16,})/],
  ["Anthropic key", /sk-ant-[\w-]{16,}/],
  ["OpenRouter key", /sk-or-v1-\w{16,}/],
  ["OpenAI key", /sk-(?:(?:proj|svcacct|admin)-[\w-]{16,}|[A-Za-z0-9]{20,})/],
  ["Groq key", /gsk_[A-Za-z0-9]{24,}/],
  ["xAI key", /xai-[A-Za-z0-9]{24,}/],
  ["Perplexity key", /pplx-[A-Za-z0-9]{24,}/],
  ["Replicate token", /r8_[A-Za-z0-9]{24,}/],
  ["Hugging Face token", /hf_[A-Za-z0-9]{24,}/],
  ["LangSmith key", /lsv2_(?:pt|sk)_\w{24,}/],
  ["AWS key id", /(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])/],
  ["Google API key", /AIza[\w-]{24,}/],
  ["Google token", /(?:ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1\/\/0[\w-]{30,})/],
  ["Azure secret", /[\w.~-]{3}\dQ~[\w.~-]{28,}/],
  ["DigitalOcean token", /do[opr]_v1_[a-f0-9]{24,}/],
  ["Cloudflare tunnel token", /eyJhIjoi[\w+/=]{32,}/],
  ["Fly token", /(?:fo1_[\w-]{24,}|fm[12][ar]?_[\w+/=]{40,})/],
  ["Heroku token", /HRKU-[\w-]{24,}/],
  ["Netlify token", /nf[pcoub]_[A-Za-z0-9]{24,}/],
  ["Supabase key", /(?:sbp_[a-f0-9]{24,}|sb_secret_[\w-]{16,})/],
  ["PlanetScale token", /pscale_(?:tkn|pw|oauth)_[\w.=-]{16,}/],
  ["Databricks token", /dapi[a-f0-9]{32}/],
  ["Vault token", /(?:hv[sbr]\.[\w-]{16,}|s\.(?=[A-Za-z]{0,23}\d)[A-Za-z0-9]{24}(?!\w))/],
  ["Terraform token", /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{24,}/],
  ["Pulumi token", /pul-[a-f0-9]{32,}/],
  ["Doppler token", /dp\.(?:pt|st|sa|ct)\.[\w.-]{24,}/],
  ["1Password token", /ops_eyJ[\w+/=-]{24,}/],
  ["Tailscale key", /tskey-[a-z]+-[\w-]{16,}/],
  ["Docker token", /dckr_(?:pat|oat)_[\w-]{16,}/],
  ["npm token", /npm_[A-Za-z0-9]{24,}/],
  ["PyPI token", /pypi-Ag[\w-]{16,}/],
  ["RubyGems key", /rubygems_[a-f0-9]{24,}/],
  ["SendGrid key", /SG\.[\w-]{16,}\.[\w-]{8,}/],
  ["Mailgun key", /key-[a-f0-9]{32}(?!\w)/],
  ["Mailchimp key", /[a-f0-9]{32}-us\d{1,2}(?!\w)/],
  ["Twilio key", /SK[a-f0-9]{32}(?!\w)/],
  ["Telegram token", /(?:bot)?\d{8,10}:AA[\w-]{24,}/],
  ["Shopify token", /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{24,}/],
  ["Square token", /sq0(?:atp|csp)-[\w-]{20,}/],
  ["Linear key", /lin_api_[A-Za-z0-9]{24,}/],
  ["Notion token", /(?:ntn_[A-Za-z0-9]{24,}|secret_[A-Za-z0-9]{43})/],
  ["Figma token", /figd_[\w-]{24,}/],
  ["Postman key", /PMAK-[a-f0-9-]{24,}/],
  ["Sentry token", /sntry[su]_[\w+/=]{24,}/],
  ["Grafana token", /(?:glc_[\w+/=]{24,}|glsa_\w{24,})/],
  ["New Relic key", /NRAK-[A-Z0-9]{20,}/],
  ["SonarQube token", /sq[apu]_[a-f0-9]{32,}/],
  ["CircleCI token", /CCI(?:PAT|PRJ)_\w{24,}/],
  ["age key", /AGE-SECRET-KEY-[A-Z0-9-]{24,}/],
  ["application key", /base64:[A-Za-z0-9+/]{22,}={0,2}/],
  ["JWT", /eyJ[\w-]{8,}\.eyJ[\w-]{4,}(?:\.[\w-]+)?/],
];

/** A token starts a word, or follows an escaped line break, a percent escape or a short option. */
const BEFORE = String.raw`(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]|%[0-9A-F]{2}|\s-[A-Za-z]|:-))`;
const ANY_SHAPE = SHAPES.map(([, shape]) => `(${shape.source})`).join("|");
const ANYWHERE = new RegExp(`${BEFORE}(?:${ANY_SHAPE})`, "g");
const ALONE = new RegExp(`^(?:${ANY_SHAPE})$`);

export function findTokens(text: string): { start: number; end: number; name: string }[] {
  if (text.search(ANYWHERE) < 0) return [];
  return [...text.matchAll(ANYWHERE)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    name: nameOf(match),
  }));
}

/** What to call the value, if all of it is one known token. */
export function tokenName(value: string): string | undefined {
  const match = ALONE.exec(value);
  return match ? nameOf(match) : undefined;
}

function nameOf(match: RegExpExecArray): string {
  const position = match.slice(1).findIndex((group) => group !== undefined);
  return SHAPES[position]?.[0] ?? "token";
}
