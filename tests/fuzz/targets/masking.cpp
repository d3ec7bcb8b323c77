// The text of a file that may hold secrets.
#include "secrets/masking.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  using tenon::SecretForm;
  using tenon::workspace::mask_secrets;
  for (const auto form : {SecretForm::variables, SecretForm::settings, SecretForm::key, SecretForm::whole}) {
    const std::string masked = mask_secrets(form, input).text;
    expect(masked.size() == input.size(), "the size stays");
    for (std::size_t i = 0; i < input.size(); ++i)
      expect(masked[i] == input[i] || masked[i] == 'x' || masked[i] == '0', "a byte stays, or is masked");
  }
  const std::string planted = tenon::concat("TOKEN=made-up\n", input);
  expect(mask_secrets(SecretForm::variables, planted).text.starts_with("TOKEN=xxxxxxx\n"),
         "a value is masked");
}
