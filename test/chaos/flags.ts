/** A flag's value as a whole number. Anything else ends the program. */
export function wholeNumber(flag: string, text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text)
  console.error(`--${flag} must be a whole number, at least ${least}, not "${text}"`)
  process.exit(2)
}
