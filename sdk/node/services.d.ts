// tools/contracts writes this file.
export interface Services {
}
