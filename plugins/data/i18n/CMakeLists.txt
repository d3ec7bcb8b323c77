find_package(ICU REQUIRED COMPONENTS uc i18n)
tenon_add_shipped_module(i18n LIBRARIES ICU::uc ICU::i18n)
