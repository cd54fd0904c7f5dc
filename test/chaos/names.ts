/** The parts of the fleet that a fault can hit. */

export const CITIES = ["DFW", "ORD", "AMS"]
export const CELL_MANAGERS = CITIES.map((city) => `manager-${city}`)
export const API_SERVERS = ["project", ...CITIES].map((cluster) => `apiserver-${cluster}`)

export const linkName = (manager: string, cluster: string) => `${manager}>${cluster}`

/** Each manager, and each cluster that it talks to. */
export const LINKS = [
  ...["project", ...CITIES].map((cluster) => ({ manager: "manager", cluster })),
  ...CITIES.map((cluster) => ({ manager: `manager-${cluster}`, cluster })),
]
