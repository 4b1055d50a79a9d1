// Numbers as the console shows them.

export function count(number) {
  return number.toLocaleString("en");
}

export function duration(seconds) {
  if (seconds < 0.9995) return `${Math.round(Math.max(seconds, 0) * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  if (minutes < 60) return `${minutes} min ${whole % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function timeOfDay(unixS) {
  return new Date(unixS * 1000).toLocaleTimeString();
}

export function percent(share) {
  return `${(share * 100).toFixed(1)}%`;
}

export function yesOrNo(flag) {
  return flag ? "yes" : "no";
}
