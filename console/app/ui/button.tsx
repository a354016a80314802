import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'wouter';

export interface ButtonProps extends Omit<ComponentProps<'button'>, 'children'> {
  icon?: LucideIcon;
  iconSize?: number;
  label?: ReactNode;
}

export function Button({ icon: Icon, iconSize = 15, label, ...rest }: ButtonProps) {
  return (
    <button type="button" {...rest}>
      {Icon && <Icon size={iconSize} />} {label}
    </button>
  );
}

export function LinkButton({ href, icon: Icon, label }: { href: string } & Pick<ButtonProps, 'icon' | 'label'>) {
  return (
    <Link className="button" href={href}>
      {Icon && <Icon size={15} />} {label}
    </Link>
  );
}
