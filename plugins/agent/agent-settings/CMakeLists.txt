# Only a manifest. A module that waits for a setting stays off when another requires it, so agent-tools cannot
# have this condition itself.
set(folder ${PROJECT_BINARY_DIR}/${TENON_MODULES_FOLDER}/agent-settings)
tenon_add_module(agent-settings MANIFEST ${PROJECT_SOURCE_DIR}/manifests/modules/agent-settings.json
                 OUTPUT_DIRECTORY ${folder})
install(FILES ${folder}/module.json DESTINATION ${TENON_MODULES_FOLDER}/agent-settings)
