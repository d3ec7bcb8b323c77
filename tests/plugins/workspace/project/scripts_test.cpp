#include "fixture.hpp"

namespace tenon::test {
namespace {

/// The names of the chosen scripts, in order.
std::string chosen_from(const Files& scripts) {
  auto names = commands_of({{"package.json", package_with(scripts)}});
  for (auto& name : names) name.erase(0, std::string_view("npm run ").size());
  return join(names, " ");
}

}  // namespace

TEST_CASE("a test script or else one health script comes first, then typecheck and lint") {
  CHECK(chosen_from({{"lint", "x"}, {"typecheck", "x"}, {"test", "x"}, {"check", "x"}}) ==
        "test typecheck lint");
  CHECK(chosen_from({{"lint", "x"}, {"verify", "x"}, {"check", "x"}}) == "check lint");
  CHECK(chosen_from({{"lint", "x"}, {"type-check", "x"}, {"build", "x"}}) == "type-check lint");
  CHECK(chosen_from({{"test", "jest --watch"}, {"test:ci", "jest"}}) == "test:ci");
  CHECK(chosen_from({{"test:e2e", "x"}, {"doctor", "x"}}) == "doctor");
  CHECK(chosen_from({{"test:e2e", "x"}, {"test:server", "x"}, {"test:debug", "x"}}) == "test:server");
}

TEST_CASE("a health word counts only as a whole segment") {
  const std::string name = GENERATE("checkout", "precheck", "circle", "spellcheck", "invalidate", "citest");
  CHECK(chosen_from({{name, "x"}}).empty());
  const std::string health = GENERATE("ci", "db:doctor", "health-api", "api_verify", "Validate.All");
  CHECK(chosen_from({{name, "x"}, {health, "x"}}) == health);
}

TEST_CASE("a repo-wide health script beats a narrow one") {
  const std::string wide = GENERATE("repo:check", "check:all", "verify", "ci", "workspace:doctor");
  CHECK(chosen_from({{"bridge:doctor", "x"}, {"api:check", "x"}, {"check:all:docs", "x"}, {wide, "x"}}) ==
        wide);
  CHECK(chosen_from({{"preapi:check", "x"}, {"api:check", "x --fix"}}).empty());
}

TEST_CASE("a placeholder is no test") {
  const std::string body =
      GENERATE("echo \"Error: no test specified\" && exit 1", "", "  ", "exit 0", "true",
               "echo 'No tests yet'", "echo TODO >&2; exit 1", "echo TBD", "echo 'Add tests here'; exit 1");
  CHECK(chosen_from({{"test", body}, {"verify", "x"}}) == "verify");
}

TEST_CASE("a script whose name fixes, watches, deploys or publishes is left out") {
  const std::string name =
      GENERATE("check:fix", "check:watch", "ci:deploy", "publish-check", "ci:release", "check:autoFix",
               "test:watchAll", "lint:fix", "check:write", "ci:install");
  CHECK(chosen_from({{name, "x"}}).empty());
}

TEST_CASE("a script whose body fixes, watches, deploys or publishes is left out") {
  const std::string body = GENERATE(
      "eslint . --fix", "eslint . '--fix'", "eslint --fix=true .", "tsc&&prettier --write .", "prettier -w .",
      "biome check --apply .", "jest --watchAll", "jest -u", "npx tsc -w", "vitest watch", "vitest --ui",
      "cross-env A=1 nodemon x.js", "cargo fmt", "cargo watch -x test", "npm audit fix", "jest; npm publish",
      "pnpm -r publish", "turbo run test deploy", "wrangler deploy", "node scripts/deploy.js", "./publish.sh",
      "jest && git push", "semantic-release", "sh -c 'eslint --fix .'", "concurrently \"tsc -w\" jest",
      "npm run other -- --fix", "yarn lint:fix", "ng test", "x $(ruff format)", "node --test --watch",
      "changeset version", "lerna version --yes", "ncu -u", "aws s3 sync dist s3://b",
      "rsync -a dist/ host:/srv", "node --no-warnings node_modules/jest/bin/jest.js -u",
      "dotenv -e .env.test -- jest -u", "bun test -u", "npx prettier@3 -w .", "npm ci");
  CAPTURE(body);
  CHECK(chosen_from({{"check", body}, {"other", "x"}}).empty());
}

TEST_CASE("a script that only looks as if it did is kept") {
  const std::string body = GENERATE(
      "jest --watch=false", "jest --watchAll false", "ng test --no-watch", "eslint --fix-dry-run .",
      "jest -w 2", "npm test -w api", "jest --no-watchman", "jest src/deploy.test.js -t 'can publish'",
      "eslint deploy fixtures", "mocha test/watch.js", "cargo fmt --check", "npm publish --dry-run",
      "echo 'try --fix' && eslint .", "node scripts/prefix.js", "npm run build:release", "go test ./deploy",
      "pnpm --filter deploy test", "tsc # --watch", "vitest", "NODE_ENV=deploy jest", "npm run check",
      "node scripts/write-version.js && jest", "tsc && node scripts/fix-esm-imports.js",
      "prisma migrate deploy && jest", "yarn workspace @x/publish test", "node --test src/deploy");
  CAPTURE(body);
  CHECK(chosen_from({{"check", body}, {"build:release", "x"}}) == "check");
}

TEST_CASE("a script is judged by the scripts that it leads to") {
  const std::string body =
      GENERATE("npm run style:js", "yarn style:js", "pnpm -s run style:js", "run-s a style:*",
               "concurrently npm:style:*", "node --run style:js", "bun run loop");
  const auto profile =
      profile_of({{"package.json", package_with({{"check", body},
                                                 {"loop", "npm run check && npm run style:js"},
                                                 {"style:js", "eslint --fix"}})}});
  CHECK(profile.validation_commands.empty());
  CHECK_THAT(evidence_of(profile), says("script 'check' is left out: it fixes files (--fix in style:js)"));
}

TEST_CASE("a script is judged by its pre and post scripts") {
  CHECK(chosen_from({{"test", "jest"}, {"pretest", "prettier --write ."}}).empty());
  CHECK(chosen_from({{"test", "npm run a"}, {"a", "jest"}, {"posta", "npm publish"}}).empty());
  CHECK(chosen_from({{"test", "jest"}, {"pretest", "tsc"}, {"prepublish", "npm test"}}) == "test");
}

TEST_CASE("a caller can switch a script's watching off") {
  CHECK(chosen_from({{"test", "jest --watch"}, {"ci", "npm test -- --watch=false"}}) == "ci");
}

TEST_CASE("a script's name stays one word of the command") {
  CHECK(chosen_from({{"check it's; $(id)", "x"}}) == R"('check it'\''s; $(id)')");
  CHECK(chosen_from({{"--check", "x"}, {"check:\nrm", "x"}}).empty());
}

}  // namespace tenon::test
