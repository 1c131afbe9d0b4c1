import { Checkbox, RadioGroup, Select, Slider, Switch } from 'radix-ui';
import { controlled } from './section.jsx';

const box = { width: 28, height: 28 };

for (const position of ['popper', 'item-aligned']) {
  controlled(`select-${position}`, 'one', '', (value, set) => (
    <Select.Root value={value} onValueChange={set}>
      <Select.Trigger aria-label="City">
        <Select.Value placeholder="Choose" />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content position={position} style={{ background: 'white', maxHeight: 240 }}>
          <Select.Viewport>
            {CITIES.map((city) => (
              <Select.Item key={city} value={city}>
                <Select.ItemText>{city}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  ));
}
controlled('switch', 'on', false, (on, set) => (
  <Switch.Root aria-label="Alerts" checked={on} onCheckedChange={set} style={box} />
));
controlled('checkbox', 'on', true, (on, set) => (
  <Checkbox.Root aria-label="Agree" checked={on} onCheckedChange={set} style={box} />
));
controlled('radios', 'radio', '', (value, set) => (
  <RadioGroup.Root aria-label="Size" value={value} onValueChange={set}>
    {['Small', 'Medium', 'Large'].map((size) => (
      <RadioGroup.Item key={size} value={size} aria-label={size} style={box} />
    ))}
  </RadioGroup.Root>
));
controlled(
  'slider',
  'slider',
  [50],
  (value, set) => (
    <Slider.Root
      defaultValue={value}
      onValueCommit={set}
      step={5}
      style={{ position: 'relative', display: 'flex', height: 20 }}
    >
      <Slider.Track style={{ flexGrow: 1, background: 'silver' }} />
      <Slider.Thumb aria-label="Volume" style={{ display: 'block', width: 20, height: 20, background: 'navy' }} />
    </Slider.Root>
  ),
  String,
);
