// Spends its time in the STL, in libc, in the kernel and asleep, each from a function of its own.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fcntl.h>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace shop
{
static std::mutex till;

template <typename Price> __attribute__((noinline)) void rank(std::vector<Price> &prices)
{
	for (size_t i = 0; i < prices.size(); i++)
		prices[i] = static_cast<Price>(i * 7919 % 5003);
	std::sort(prices.begin(), prices.end());
}

__attribute__((noinline)) int label(int price)
{
	char text[32];

	return 1 + std::snprintf(text, sizeof(text), "%f", price / 7.0);
}

__attribute__((noinline)) bool refill(int file, std::vector<int> &shelf)
{
	return read(file, shelf.data(), shelf.size() * sizeof(int)) > 0;
}

__attribute__((noinline)) void queue()
{
	const std::lock_guard<std::mutex> served(till);
}

static void serve()
{
	pthread_setname_np(pthread_self(), "clerk");
	queue();
}
} // namespace shop

static bool is_within(int tenths)
{
	return std::clock() < tenths * (CLOCKS_PER_SEC / 10);
}

int main()
{
	std::vector<int> prices(100000);
	int zeros = open("/dev/zero", O_RDONLY);

	shop::till.lock();
	std::thread clerk(shop::serve);

	while (is_within(3))
		shop::rank(prices);
	while (is_within(5))
		for (int i = 0; i < 1000; i++)
			shop::label(i);
	while (is_within(7))
		for (int i = 0; i < 100; i++)
			shop::refill(zeros, prices);
	shop::till.unlock();
	clerk.join();
	return 0;
}
