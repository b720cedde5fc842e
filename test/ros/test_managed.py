import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from preact_nav_ros.managed import ManagedNode


def test_callbacks_queued_while_the_node_is_busy_run_in_order():
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    executor, ran = SingleThreadedExecutor(), []
    try:
        executor.add_node(node := ManagedNode("busy"))
        for number in range(20):
            node.soon(ran.append, number)
        while len(ran) < 20:
            executor.spin_once()
        node.destroy_node()
    finally:
        executor.shutdown()
        rclpy.shutdown()
    assert ran == list(range(20))
