import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Empty } from '../ui/states.js';

/** Keeps a fault in one page from blanking the console, and from dropping a call in progress. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div role="alert" className="failed">
        <Empty icon={CircleAlert} title="This page could not be shown">
          {this.state.error.message}
        </Empty>
      </div>
    );
  }
}
