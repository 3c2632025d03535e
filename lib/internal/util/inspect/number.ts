// Numbers as they would be written in source.

export function numberText(value: number | bigint, separated: boolean): string {
  if (Object.is(value, -0)) return '-0';
  let text = `${value}`;
  if (separated && !text.includes('e')) {
    const [whole, fraction] = text.split('.');
    text = whole.replace(/(?<=\d)(?=(\d{3})+$)/g, '_');
    if (fraction !== undefined) text += `.${fraction.replace(/\d{3}(?=\d)/g, '$&_')}`;
  }
  return typeof value === 'bigint' ? `${text}n` : text;
}
